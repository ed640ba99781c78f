#pragma once

#include <string>
#include <vector>

#include "core/evaluate/study.h"

namespace anyview::cli {

using Table = std::vector<std::vector<std::string>>;

std::string RenderStudyHtml(const Study& study);
std::string SerializeStudyJson(const Study& study);

// Returns a phrase such as "an imaging lidar with 0.1 m pixels".
std::string FormatSensor(const SensorSpec& sensor);

// The correct counts per classifier and object, for the baseline sensor.
Table MakeBaselineTable(const Study& study);
// One row per value of the experiment's variable; the objects' counts are joined by slashes.
Table MakeExperimentTable(const Experiment& experiment);
// Compares the published results with a study of the paper's car and forklift, and one of its
// forklift with and without forks. Both must use the default sensor.
Table MakePaperComparisonTable(const Study& vehicles, const Study& forklifts);

}  // namespace anyview::cli
