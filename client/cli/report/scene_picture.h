#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "client/cli/report/image.h"
#include "core/recognize/find.h"

// If `findings` has no verdicts, its objects are drawn as unknown.
namespace anyview::cli {

// Returns one color per point: its class's, dark gray in an unknown object, or else light gray.
std::vector<Color> ComputePointColors(size_t point_count, const Findings& findings);

// Draws the sweep from above, with x to the right, and a scale bar. Each object has its number and
// its box; a classified one has its estimated box and its label. Fails if no font is installed.
absl::StatusOr<Image> DrawScene(const PointCloud& sweep, const Findings& findings);

}  // namespace anyview::cli
