#include "client/cli/evaluate_sweeps_options.h"

#include <set>
#include <string>

#include "client/cli/labeled_region_options.h"
#include "client/cli/shared_options.h"

namespace anyview::cli {
namespace {

// Makes each option of `app` and of its groups store its name in `given_option` when it is parsed,
// except for the options and groups that apply to every kind of input.
void RecordGivenOption(CLI::App& app, std::string& given_option) {
  static const std::set<std::string> common_names = {"--help",   "--json",    "--model",
                                                     "--report", "--threads", "Reading points"};
  for (CLI::Option* option : app.get_options()) {
    const std::string name = option->get_name();
    if (option->get_positional() || common_names.contains(name)) continue;
    option->each([name, &given_option](const std::string&) { given_option = name; });
  }
  for (CLI::App* group : app.get_subcommands({})) {
    if (!common_names.contains(group->get_group())) RecordGivenOption(*group, given_option);
  }
}

}  // namespace

void AddSweepEvaluationOptions(CLI::App& app, EvaluateArguments& arguments) {
  RecordGivenOption(app, arguments.given_object_option);
  app.get_option("DATA")->description(
      "A directory with one subdirectory per class, a CSV manifest, or a labelled sequence");
  app.add_option("SEQUENCE", arguments.more_sequence_paths, "More labelled sequences");

  CLI::App& group = *app.add_option_group("Sequences");
  CLI::Option* track = group.add_flag(
      "--track", arguments.track, "Score tracking instead of detection; the default model is road");
  group.add_option("--rate", arguments.rate, "Sweeps per second, instead of the timestamps")
      ->check(CLI::Range(0.001, 1000.0).description(""))
      ->needs(track);
  ScoringOptions& scoring = arguments.scoring;
  group
      .add_option("--target-points", scoring.min_point_count,
                  "Minimum number of points in a box that must be detected")
      ->capture_default_str()
      ->check(CLI::Range(1, 1 << 30));
  AddParsedOption(group, "--target-range", scoring.max_range, ParseMaxRange,
                  "Maximum horizontal distance of a box that must be detected")
      ->type_name("METRES")
      ->default_str(fmt::to_string(scoring.max_range));
  AddLabeledRegionOptions(group, scoring.region);
  RecordGivenOption(group, arguments.given_sequence_option);
}

}  // namespace anyview::cli
