#pragma once

#include <string>
#include <string_view>

#include "core/evaluate/sweep_evaluation.h"

namespace anyview::cli {

inline constexpr std::string_view kNeighborhoodLegend =
    "Each picture has a top view above a side view. Labelled boxes are green. Estimated boxes are "
    "red, and dashed if their verdict is unknown. Each cluster has its own colour, and points in "
    "no cluster are grey.";

// Returns an <svg> element that shows the points and boxes around `focus`, which is in the scene's
// frame. Labels are escaped.
std::string RenderNeighborhoodSvg(const AnalyzedSweep& analyzed, const Box& focus);

}  // namespace anyview::cli
