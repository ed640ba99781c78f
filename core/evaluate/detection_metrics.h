#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/evaluate/detection_matching.h"

// Detection metrics, pooled over sweeps.
namespace anyview {

struct PrecisionRecallPoint {
  double recall = 0;
  double precision = 0;  // The maximum at this recall or a higher one.
};

// Only average_precision and `curve` include unknown detections. A ratio is absent if its
// denominator is 0, and a median if there is no true positive.
struct DetectionMetrics {
  size_t target_count = 0;
  size_t false_positive_count = 0;
  std::optional<double> average_precision;  // With all-point interpolation.
  std::optional<double> precision;
  std::optional<double> recall;
  std::optional<double> f1;
  std::optional<double> median_footprint_iou;
  std::optional<double> median_heading_error;                // In degrees.
  std::array<size_t, kMissCauseNames.size()> miss_counts{};  // Indexed by MissCause.
  std::vector<PrecisionRecallPoint> curve;                   // One point for each true positive.
};

// Ranges in [min_range, max_range) metres. The last band includes max_range.
struct RangeBandMetrics {
  double min_range = 0;
  double max_range = 0;
  DetectionMetrics metrics;
};

struct CategoryMetrics {
  std::string name;
  DetectionMetrics metrics;
  std::vector<RangeBandMetrics> bands;
};

struct ReliabilityBin {
  size_t detection_count = 0;
  double mean_score = 0;
  double true_positive_fraction = 0;
};

struct DetectionSummary {
  std::vector<CategoryMetrics> categories;  // Only those with a target.
  // Up to 10 equal-count bins of those categories' detections with scores above 0.1.
  std::vector<ReliabilityBin> reliability_bins;
  std::optional<double> calibration_error;  // The expected calibration error (ECE) of the bins.
};

std::optional<double> DivideUnlessZero(double numerator, size_t denominator);

// Averages the two middle values of an even count.
std::optional<double> ComputeInterpolatedMedian(std::vector<double> values);

// Detections with equal scores are ranked in the order of `sweeps`. `max_range` is that of the
// ScoringOptions.
DetectionSummary SummarizeDetections(std::span<const SweepMatches> sweeps, const Taxonomy& taxonomy,
                                     double max_range);

}  // namespace anyview
