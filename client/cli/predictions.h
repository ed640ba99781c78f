#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/evaluate/cross_validation.h"

// The per-object exports of `evaluate`.
namespace anyview::cli {

inline constexpr std::string_view kPredictionsHeader =
    "path,label,predicted,confidence,unknown,fold,repeat,setting\n";

// Returns one CSV row per test object. The verdict's cells are empty if there is no verdict.
std::string FormatPredictionRows(std::span<const FoldResult> results, const std::string& setting);

// Returns a .npy file with one float32 row per test object, in the same order. Missing values are
// NaN.
std::string EncodeFeatureMatrix(std::span<const FoldResult> results);

}  // namespace anyview::cli
