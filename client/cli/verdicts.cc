#include "client/cli/verdicts.h"

#include <fmt/format.h>

#include "client/cli/console.h"
#include "client/cli/json.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/detect/scene.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/model/built_in_model.h"
#include "core/io/model/model_file.h"
#include "core/train/example.h"

namespace anyview::cli {

Json ToJson(const std::string& file, const Verdict& verdict) {
  Json ranking = Json::array();
  for (const auto& [label, probability] : verdict.ranking) {
    ranking.push_back({{"label", label}, {"probability", WidenToShortestDecimal(probability)}});
  }
  Json json = {{"file", file},
               {"label", verdict.label()},
               {"confidence", WidenToShortestDecimal(verdict.confidence())},
               {"unknown", verdict.unknown},
               {"settled", verdict.settled},
               {"final", verdict.final},
               {"familiarity", WidenToShortestDecimal(verdict.familiarity)},
               {"points_used", verdict.points_used},
               {"points_dropped", verdict.points_dropped},
               {"views", verdict.views},
               {"model", verdict.model},
               {"model_version", verdict.model_version},
               {"ranking", std::move(ranking)}};
  if (verdict.unknown) json["unknown_reason"] = GetUnknownReasonName(verdict.unknown_reason);
  return json;
}

absl::StatusOr<PointCloud> ReadPoints(const std::string& file, const ReadOptions& options,
                                      bool sample_surface, bool strip_ground) {
  ASSIGN_OR_RETURN(Shape shape, ReadShape(file, options));
  if (strip_ground && !shape.is_mesh() && Validate(shape.cloud).ok())
    return StripGround(shape.cloud);
  return ConvertToPointCloud(std::move(shape), sample_surface);
}

absl::StatusOr<std::shared_ptr<const Model>> LoadSelectedModel(const ModelChoice& choice) {
  std::error_code ignored;
  const auto status = std::filesystem::status(choice.name, ignored);
  const bool is_built_in =
      choice.name.empty() ||
      (choice.name == kBuiltInModelName &&
       (!std::filesystem::exists(status) || std::filesystem::is_directory(status)));
  auto model = is_built_in ? LoadBuiltInModel() : LoadModel(choice.name);
  if (!model.ok()) return AnnotateStatus(choice.name, model.status());
  if (choice.version.empty() || choice.version == (*model)->version) return model;
  return InvalidArgumentError("{} has version {}, expected {}",
                              is_built_in ? (*model)->name : choice.name, (*model)->version,
                              choice.version);
}

std::string FormatVerdictSummary(const Verdict& verdict) {
  if (verdict.unknown) return fmt::format("unknown (nearest: {})", verdict.label());
  return fmt::format("{} {:.1f}%", verdict.label(), 100 * verdict.confidence());
}

void ReportVerdict(const std::string& file, const absl::StatusOr<Verdict>& verdict, bool json) {
  if (!verdict.ok()) {
    ReportError(file, verdict.status());
  } else if (json) {
    PrintLine(SerializeJson(ToJson(file, *verdict)));
  } else {
    std::string line = fmt::format("{}: {}, {} points", file, FormatVerdictSummary(*verdict),
                                   verdict->points_used);
    if (!verdict->final) line += verdict->settled ? " so far, settled" : " so far";
    if (verdict->points_dropped > 0) line += fmt::format(", {} dropped", verdict->points_dropped);
    PrintLine(line);
  }
}

}  // namespace anyview::cli
