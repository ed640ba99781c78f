#include "core/recognize/early_stopping.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/ml/regression.h"

namespace anyview {
namespace {

// Measures how the new points differ from the previous ones along `axes`, in mean and standard
// deviation. Near 0 for a random arrival order, and near 1 along a scan's direction of travel.
double ComputeDistributionShift(const PointStatistics& current, const PointStatistics& previous,
                                std::initializer_list<double Vec3::*> axes, double lattice_step) {
  const double added_count = current.count - previous.count;
  const auto compute_deviation = [](double sum, double squares, double count) {
    return std::sqrt(std::max(0.0, squares / count - sum * sum / (count * count)));
  };
  double squared_change = 0;
  double variance = lattice_step * lattice_step;
  for (const auto axis : axes) {
    const double added_sum = current.sums.*axis - previous.sums.*axis;
    const double mean_change = added_sum / added_count - previous.sums.*axis / previous.count;
    const double deviation_change =
        compute_deviation(added_sum, current.squares.*axis - previous.squares.*axis, added_count) -
        compute_deviation(previous.sums.*axis, previous.squares.*axis, previous.count);
    squared_change += mean_change * mean_change + deviation_change * deviation_change;
    variance +=
        std::pow(compute_deviation(current.sums.*axis, current.squares.*axis, current.count), 2);
  }
  const double sampling_error = 1.5 * (1 / added_count + 1 / previous.count);
  return std::clamp((squared_change / variance - sampling_error) / 2, 0.0, 1.0);
}

// Stored models depend on these values and their order.
std::array<float, EarlyStoppingRule::kStabilityFeatureCount> ComputeStabilityFeatures(
    const ViewSnapshot& current, const ViewSnapshot& previous, size_t label) {
  const auto to_log_scale = [](double value) {
    return static_cast<float>(std::log(value + 1) / 2 - 1.5);
  };
  float squared_displacement = 0;
  for (size_t i = 0; i < current.scores.embedding.size(); ++i) {
    const float difference = current.scores.embedding[i] - previous.scores.embedding[i];
    squared_displacement += difference * difference;
  }
  const Vec3 size_in_cells = current.statistics.bounds.size() * (1 / current.lattice_step);
  return {1,
          ComputeMargin(current.scores.early, label),
          ComputeMargin(current.scores.classes, label),
          ComputeMargin(previous.scores.early, label),
          ComputeMargin(previous.scores.classes, label),
          current.scores.early[label],
          current.scores.classes[label],
          current.scores.familiarity,
          std::sqrt(squared_displacement),
          to_log_scale(static_cast<double>(current.cell_count)),
          to_log_scale(size_in_cells.z),
          to_log_scale(std::hypot(size_in_cells.x, size_in_cells.y))};
}

}  // namespace

float EarlyStoppingRule::Features::ComputeLogit(std::span<const float> weights) const {
  const float logit = ComputeDotProduct(shared, weights);
  if (weights.size() == kSharedWeightCount) return logit;
  return logit + ComputeDotProduct(arrival_order, weights.subspan(GetClassWeightOffset(label)));
}

std::optional<EarlyStoppingRule::Features> EarlyStoppingRule::ComputeFeatures(ViewSnapshot snapshot,
                                                                              size_t label) {
  if (previous_ && snapshot.statistics.count < 1.1 * previous_->statistics.count)
    return std::nullopt;
  std::optional<Features> features;
  if (previous_) {
    const PointStatistics& current = snapshot.statistics;
    const PointStatistics& previous = previous_->statistics;
    const double step = snapshot.lattice_step;
    vertical_shift_sum_ += ComputeDistributionShift(current, previous, {&Vec3::z}, step);
    horizontal_shift_sum_ +=
        ComputeDistributionShift(current, previous, {&Vec3::x, &Vec3::y}, step);
    ++batch_count_;
    // The exponent k in height ~ point_count^k.
    const double height_exponent =
        std::log((current.bounds.size().z + step) / (previous.bounds.size().z + step)) /
        std::log(current.count / previous.count);
    const std::array<double, kArrivalFeatureCount> squared_arrival_order = {
        1, vertical_shift_sum_ / batch_count_, horizontal_shift_sum_ / batch_count_,
        std::min(height_exponent, 2.0)};
    const auto stability = ComputeStabilityFeatures(snapshot, *previous_, label);
    features = Features{.label = label};
    for (size_t a = 0; a < kArrivalFeatureCount; ++a) {
      features->arrival_order[a] = static_cast<float>(std::sqrt(squared_arrival_order[a]));
      for (size_t s = 0; s < kStabilityFeatureCount; ++s)
        features->shared[a * kStabilityFeatureCount + s] =
            features->arrival_order[a] * stability[s];
    }
  }
  previous_ = std::move(snapshot);
  return features;
}

bool EarlyStoppingRule::Update(ViewSnapshot snapshot, size_t label,
                               std::span<const float> weights) {
  if (settled_label_ != label) settled_label_.reset();
  const std::optional<Features> features = ComputeFeatures(std::move(snapshot), label);
  if (features && features->ComputeLogit(weights) >= 0) settled_label_ = label;
  return settled_label_.has_value();
}

}  // namespace anyview
