#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "core/io/cloud/read_options.h"
#include "core/simulate/sample_shapes.h"
#include "core/simulate/spinning_lidar.h"
#include "core/train/example.h"

namespace anyview::cli {

// Reads a mesh or dense cloud, labelled by its file stem, or for "sample:LABEL" generates a
// built-in shape. Errors include `name`.
absl::StatusOr<Example> ReadObject(const std::string& name, const ReadOptions& options);

// A roof-mounted 64-beam automotive lidar.
inline constexpr SpinningLidar kSampleLidar{.lowest_beam = -20, .highest_beam = 15};

// Generates a random instance of `sample`, and scans it with kSampleLidar from a random azimuth and
// range. The result has float32 world coordinates and no pose.
PointCloud ScanSampleShape(const SampleShape& sample, Random& random);

}  // namespace anyview::cli
