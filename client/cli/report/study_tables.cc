#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>

#include "client/cli/report/study_report.h"

namespace anyview::cli {
namespace {

std::vector<std::string> AppendCorrectCounts(std::vector<std::string> cells,
                                             const TrialResult& trial) {
  for (const auto& correct_counts : trial.correct_counts)
    cells.push_back(absl::StrJoin(correct_counts, " / "));
  return cells;
}

std::vector<std::string> AppendClassifierNames(std::vector<std::string> cells) {
  cells.insert(cells.end(), kClassifierNames.begin(), kClassifierNames.end());
  return cells;
}

}  // namespace

std::string FormatSensor(const SensorSpec& sensor) {
  const ScanOptions scan = sensor.ResolveWithDefaults();
  std::string text;
  if (const auto* voxels = std::get_if<VoxelSensor>(&scan.sensor)) {
    text = fmt::format(
        "an imaging lidar with {:g} m pixels and {:g} m range resolution, at {:g}° of elevation",
        voxels->pixel, voxels->range_resolution, voxels->elevation);
    if (voxels->noise > 0) text += fmt::format(", with {:g}% voxel noise", 100 * voxels->noise);
  } else {
    const auto& [lidar, range, height, tilt] = std::get<MountedLidar>(scan.sensor);
    text = fmt::format(
        "a spinning lidar with {} beams from {:g}° to {:g}° and a step of {:g}°, {:g} m away, {:g} "
        "m high and tilted by {:g}°",
        lidar.beams, lidar.lowest_beam, lidar.highest_beam, lidar.angular_step, range, height,
        tilt);
  }
  if (scan.mean_point_count > 0)
    text += fmt::format(", thinned to about {:g} points", scan.mean_point_count);
  if (scan.ground_margin > 0)
    text += fmt::format(", with {:g} m of ground around", scan.ground_margin);
  if (scan.occluded_fraction > 0)
    text += fmt::format(", with {:g}% hidden", 100 * scan.occluded_fraction);
  return text;
}

Table MakeBaselineTable(const Study& study) {
  Table table = {AppendClassifierNames({"object", "size (m)", "points"})};
  for (size_t i = 0; i < study.objects.size(); ++i) {
    const ObjectStudy& object = study.objects[i];
    const auto [length, width, height] = object.dimensions;
    table.push_back({object.name, fmt::format("{:.1f} x {:.1f} x {:.1f}", length, width, height),
                     fmt::format("{:.0f}", object.mean_point_count)});
    for (const auto& correct_counts : study.baseline.correct_counts)
      table.back().push_back(std::to_string(correct_counts[i]));
  }
  return table;
}

Table MakeExperimentTable(const Experiment& experiment) {
  Table table = {AppendClassifierNames({experiment.variable})};
  for (const TrialResult& trial : experiment.trials)
    table.push_back(AppendCorrectCounts({fmt::format("{:g}", trial.value)}, trial));
  return table;
}

Table MakePaperComparisonTable(const Study& vehicles, const Study& forklifts) {
  struct PublishedExperiment {
    const Study& study;
    std::string_view experiment;
    std::array<std::string_view, 5>
        published;  // For 10 to 50 cm pixels; the paper tests one object.
  };
  const std::array experiments = {
      PublishedExperiment{
          vehicles, "pixel", {"100 / -", "100 / -", "100 / -", "100 / -", "100 / -"}},
      PublishedExperiment{
          vehicles, "pixel with noise", {"100 / -", "100 / -", "100 / -", "", "90 / -"}},
      PublishedExperiment{forklifts, "pixel", {"- / 98", "", "- / 100", "", ""}},
      PublishedExperiment{forklifts, "pixel with noise", {"75 / -", "75 / -", "75 / -", "", ""}}};
  Table table = {AppendClassifierNames({"objects", "noise", "pixel (m)", "paper's vote"})};
  for (const auto& [study, name, published] : experiments) {
    const auto& trials = std::ranges::find(study.experiments, name, &Experiment::name)->trials;
    for (size_t i = 0; i < trials.size(); ++i) {
      table.push_back(
          AppendCorrectCounts({fmt::format("{} / {}", study.objects[0].name, study.objects[1].name),
                               name == "pixel" ? "none" : "88%",
                               fmt::format("{:g}", trials[i].value), std::string(published[i])},
                              trials[i]));
    }
  }
  return table;
}

}  // namespace anyview::cli
