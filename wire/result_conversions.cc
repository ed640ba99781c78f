#include <algorithm>

#include "core/base/errors.h"
#include "core/recognize/model.h"
#include "wire/conversions.h"
#include "wire/geometry_conversions.h"

namespace anyview {

void ToMessage(const Verdict& verdict, v1::Verdict& message) {
  message.set_label(verdict.label());
  message.set_confidence(verdict.confidence());
  for (const auto& [label, probability] : verdict.ranking) {
    v1::RankedClass& ranked = *message.add_ranking();
    ranked.set_label(label);
    ranked.set_probability(probability);
  }
  message.set_familiarity(verdict.familiarity);
  message.set_unknown(verdict.unknown);
  if (verdict.unknown)
    message.set_unknown_reason(std::string(GetUnknownReasonName(verdict.unknown_reason)));
  message.set_settled(verdict.settled);
  message.set_final(verdict.final);
  message.set_points_used(verdict.points_used);
  message.set_points_dropped(verdict.points_dropped);
  message.set_views(verdict.views);
  message.set_model(verdict.model);
  message.set_model_version(verdict.model_version);
}

absl::StatusOr<Verdict> FromMessage(const v1::Verdict& message) {
  if (message.ranking().empty())
    return absl::InternalError("the server sent a verdict with an empty ranking");
  Verdict verdict{.familiarity = message.familiarity(),
                  .settled = message.settled(),
                  .final = message.final(),
                  .points_used = message.points_used(),
                  .points_dropped = message.points_dropped(),
                  .views = message.views(),
                  .model = message.model(),
                  .model_version = message.model_version()};
  if (message.unknown()) verdict.MarkUnknown(ParseUnknownReason(message.unknown_reason()));
  verdict.ranking.reserve(message.ranking_size());
  for (const v1::RankedClass& ranked : message.ranking()) {
    verdict.ranking.push_back({ranked.label(), ranked.probability()});
  }
  return verdict;
}

void ToMessage(const absl::Status& status, v1::Error& message) {
  message.set_code(status.raw_code());
  message.set_reason(GetReason(status));
  message.set_message(GetMessage(status));
  message.set_retryable(IsRetryable(status));
}

absl::Status FromMessage(const v1::Error& message) {
  const auto code = message.code() == 0 ? absl::StatusCode::kUnknown
                                        : static_cast<absl::StatusCode>(message.code());
  return MakeStatus({message.reason(), code}, message.message());
}

void ToMessage(const Model& model, v1::ModelInfo& message) {
  message.set_name(model.name);
  message.set_version(model.version);
  message.set_method(std::string(model.method_name()));
  message.set_lattice_step(model.lattice_step());
  message.set_cell_cap(model.cell_cap());
  message.set_needs_intensity(model.needs_intensity());
  message.set_needs_pose(model.needs_pose());
  message.set_whole_shapes(model.traits().needs_complete_surface);
  message.set_has_detector(model.detector != nullptr);
  for (const ObjectClass& object_class : model.classes) {
    v1::ClassInfo& info = *message.add_classes();
    info.set_label(object_class.label);
    info.set_examples(object_class.example_count);
    ToMessage(object_class.dimensions, *info.mutable_dimensions());
  }
}

}  // namespace anyview
