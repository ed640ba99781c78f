#include "core/evaluate/detection_metrics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <utility>

namespace anyview {
namespace {

constexpr std::array kRangeBandEdges = {0.0, 10.0, 20.0, 30.0, 50.0, 75.0, 100.0, kInfinity};
constexpr float kMinCalibratedScore = 0.1F;
constexpr size_t kReliabilityBinCount = 10;

// `detections` is sorted by descending score. Sets `curve` and `average_precision`.
void ComputeAveragePrecision(std::span<const DetectionRecord> detections,
                             DetectionMetrics& metrics) {
  std::vector<PrecisionRecallPoint>& curve = metrics.curve;
  for (size_t rank = 1; rank <= detections.size(); ++rank) {
    if (!detections[rank - 1].is_true_positive) continue;
    const auto true_positive_count = static_cast<double>(curve.size() + 1);
    curve.push_back({true_positive_count / static_cast<double>(metrics.target_count),
                     true_positive_count / static_cast<double>(rank)});
  }
  double max_precision = 0;
  double precision_sum = 0;
  for (size_t i = curve.size(); i-- > 0;) {
    curve[i].precision = max_precision = std::max(max_precision, curve[i].precision);
    precision_sum += max_precision;
  }
  metrics.average_precision = DivideUnlessZero(precision_sum, metrics.target_count);
}

// Uses the records of `category` whose range is in [min_range, max_range).
DetectionMetrics ComputeDetectionMetrics(const SweepMatches& pooled, int category, double min_range,
                                         double max_range) {
  const auto is_selected = [&](const auto& record) {
    return record.category == category && record.range >= min_range && record.range < max_range;
  };
  DetectionMetrics metrics;
  std::vector<double> footprint_ious;
  std::vector<double> heading_errors;
  for (const TargetRecord& target : pooled.targets) {
    if (!is_selected(target)) continue;
    ++metrics.target_count;
    if (target.miss_cause) {
      ++metrics.miss_counts[static_cast<size_t>(*target.miss_cause)];
    } else {
      footprint_ious.push_back(target.footprint_iou);
      heading_errors.push_back(target.heading_error);
    }
  }
  metrics.median_footprint_iou = ComputeInterpolatedMedian(std::move(footprint_ious));
  metrics.median_heading_error = ComputeInterpolatedMedian(std::move(heading_errors));

  std::vector<DetectionRecord> detections;
  std::ranges::copy_if(pooled.detections, std::back_inserter(detections), is_selected);
  ComputeAveragePrecision(detections, metrics);
  std::erase_if(detections, std::not_fn(&DetectionRecord::is_reported));
  metrics.false_positive_count =
      std::ranges::count(detections, false, &DetectionRecord::is_true_positive);
  const auto true_positive_count =
      static_cast<double>(detections.size() - metrics.false_positive_count);
  metrics.precision = DivideUnlessZero(true_positive_count, detections.size());
  metrics.recall = DivideUnlessZero(true_positive_count, metrics.target_count);
  metrics.f1 = DivideUnlessZero(2 * true_positive_count, metrics.target_count + detections.size());
  return metrics;
}

// `detections` is sorted by descending score. Sets `reliability_bins` and `calibration_error`.
void ComputeScoreCalibration(std::span<const DetectionRecord> detections,
                             DetectionSummary& summary) {
  double error_sum = 0;
  for (size_t bin = kReliabilityBinCount; bin-- > 0;) {
    const size_t begin = bin * detections.size() / kReliabilityBinCount;
    const size_t count = (bin + 1) * detections.size() / kReliabilityBinCount - begin;
    if (count == 0) continue;
    double score_sum = 0;
    double true_positive_count = 0;
    for (const DetectionRecord& detection : detections.subspan(begin, count)) {
      score_sum += detection.score;
      true_positive_count += detection.is_true_positive ? 1 : 0;
    }
    error_sum += std::abs(score_sum - true_positive_count);
    summary.reliability_bins.push_back({count, score_sum / static_cast<double>(count),
                                        true_positive_count / static_cast<double>(count)});
  }
  summary.calibration_error = DivideUnlessZero(error_sum, detections.size());
}

}  // namespace

std::optional<double> DivideUnlessZero(double numerator, size_t denominator) {
  if (denominator == 0) return std::nullopt;
  return numerator / static_cast<double>(denominator);
}

std::optional<double> ComputeInterpolatedMedian(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

DetectionSummary SummarizeDetections(std::span<const SweepMatches> sweeps, const Taxonomy& taxonomy,
                                     double max_range) {
  SweepMatches pooled;
  for (const SweepMatches& sweep : sweeps) {
    std::ranges::copy(sweep.targets, std::back_inserter(pooled.targets));
    std::ranges::copy(sweep.detections, std::back_inserter(pooled.detections));
  }
  std::ranges::stable_sort(pooled.detections, std::greater(), &DetectionRecord::score);

  DetectionSummary summary;
  for (int index = 0; std::cmp_less(index, taxonomy.categories.size()); ++index) {
    CategoryMetrics category{.name = taxonomy.categories[index],
                             .metrics = ComputeDetectionMetrics(pooled, index, 0, kInfinity)};
    if (category.metrics.target_count == 0) {
      std::erase_if(pooled.detections,
                    [&](const auto& record) { return record.category == index; });
      continue;
    }
    for (size_t band = 0; kRangeBandEdges[band] < max_range; ++band) {
      const double begin = kRangeBandEdges[band];
      const double end = kRangeBandEdges[band + 1];
      category.bands.push_back(
          {begin, std::min(end, max_range),
           ComputeDetectionMetrics(pooled, index, begin, end < max_range ? end : kInfinity)});
    }
    summary.categories.push_back(std::move(category));
  }
  std::erase_if(pooled.detections,
                [](const auto& record) { return record.score <= kMinCalibratedScore; });
  ComputeScoreCalibration(pooled.detections, summary);
  return summary;
}

}  // namespace anyview
