#pragma once

#include <span>
#include <string>

#include "core/evaluate/tracking_evaluation.h"

// Renders the results of `evaluate --track` as text, JSON and HTML. `names` has one element for
// each sequence.
namespace anyview::cli {

void PrintTrackingTables(const TrackingEvaluation& evaluation, std::span<const std::string> names,
                         const ScoringOptions& options);

// Returns one line.
std::string FormatTrackingJson(const TrackingEvaluation& evaluation,
                               std::span<const std::string> names);

std::string RenderTrackingHtml(const std::string& title, const TrackingEvaluation& evaluation,
                               std::span<const std::string> names, const ScoringOptions& options);

}  // namespace anyview::cli
