#include "client/cli/experiments.h"

#include <absl/strings/str_split.h>

#include "client/cli/method_options.h"
#include "client/cli/shared_options.h"
#include "core/base/status_macros.h"

namespace anyview::cli {
namespace {

// Has the effect of --NAME=VALUE on the command line.
absl::Status ApplySweptOption(const std::string& name, const std::string& value,
                              EvaluationOptions& options) {
  CLI::App app;
  app.set_help_flag();
  AddTrainOptions(app, options.train);
  app.add_flag("--rotate", options.rotate);
  try {
    app.parse(std::vector{fmt::format("--{}={}", name, value)});
  } catch (const CLI::ExtrasError&) {
    return InvalidArgumentError("--sweep: '{}' is not a training option", name);
  } catch (const CLI::ParseError& error) {
    return InvalidArgumentError("--sweep {}={}: {}", name, value, error.what());
  }
  return absl::OkStatus();
}

absl::StatusOr<GridAxis> ParseGridAxis(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  const std::vector<std::string> values = absl::StrSplit(parts.second, ',', absl::SkipEmpty());
  if (!values.empty()) return GridAxis{parts.first, values};
  return InvalidArgumentError(
      "--sweep expects NAME=VALUE,VALUE,..., such as components=50,100; got '{}'", text);
}

absl::StatusOr<GridExperiment> PlanExperiment(const ExperimentSpec& spec,
                                              const EvaluationOptions& base_options) {
  std::vector<GridAxis> axes;
  for (const std::string& text : spec.axes) {
    ASSIGN_OR_RETURN(axes.emplace_back(), ParseGridAxis(text));
  }
  const absl::StatusOr<std::vector<GridPoint>> points = ExpandGrid(axes);
  if (!points.ok()) return AnnotateStatus("--sweep", points.status());
  GridExperiment experiment{spec.title};
  for (const GridPoint& point : *points) {
    EvaluationOptions options = base_options;
    for (const auto& [name, value] : point) RETURN_IF_ERROR(ApplySweptOption(name, value, options));
    if (const absl::Status status = Validate(options.train); !status.ok())
      return point.empty() ? status : AnnotateStatus(FormatGridPoint(point), status);
    experiment.trials.push_back({point, std::move(options)});
  }
  return experiment;
}

}  // namespace

absl::StatusOr<std::vector<GridExperiment>> PlanExperiments(const EvaluateArguments& arguments) {
  EvaluationOptions options{.train = arguments.train,
                            .repeat_count = arguments.repeat_count,
                            .rotate = arguments.rotate,
                            .measure_time = arguments.timing,
                            .keep_features = !arguments.descriptors_path.empty()};
  const std::vector<ExperimentSpec> specs =
      arguments.paper ? ConfigurePaperExperiments(options)
                      : std::vector<ExperimentSpec>{{"Results", arguments.sweeps}};
  std::vector<GridExperiment> experiments;
  for (const ExperimentSpec& spec : specs) {
    ASSIGN_OR_RETURN(experiments.emplace_back(), PlanExperiment(spec, options));
  }
  return experiments;
}

}  // namespace anyview::cli
