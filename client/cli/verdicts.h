#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "client/cli/json.h"
#include "client/model_choice.h"
#include "core/cloud/point_cloud.h"
#include "core/io/cloud/read_options.h"
#include "core/recognize/model.h"
#include "core/recognize/verdict.h"

// Input and output shared by the commands that classify files.
namespace anyview::cli {

// Reads the points to classify. A mesh is sampled over its surface if `sample_surface` is set, and
// otherwise scanned from one viewpoint.
absl::StatusOr<PointCloud> ReadPoints(const std::string& file, const ReadOptions& options,
                                      bool sample_surface, bool strip_ground = false);

// Loads the file choice.name, and fails if choice.version is set and differs. Errors name the file.
// An empty name selects the built-in model, and so does its name, unless a file has that name.
absl::StatusOr<std::shared_ptr<const Model>> LoadSelectedModel(const ModelChoice& choice);

Json ToJson(const std::string& file, const Verdict& verdict);

// Returns text such as "car 97.3%" or "unknown (nearest: car)".
std::string FormatVerdictSummary(const Verdict& verdict);

// Prints the verdict, or reports the error.
void ReportVerdict(const std::string& file, const absl::StatusOr<Verdict>& verdict, bool json);

}  // namespace anyview::cli
