#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "core/cloud/point_statistics.h"
#include "core/ml/scores.h"

namespace anyview {

// The state of an open view at one interim verdict.
struct ViewSnapshot {
  Scores scores;  // Including `early` and `embedding`, if the method supports early stopping.
  size_t cell_count = 0;
  PointStatistics statistics;
  double lattice_step = 1;
};

// Decides `Verdict::settled` for an open view, by logistic regression on whether the current label
// equals the final one. Confidence alone is insufficient (the top half of a bus is classified as a
// van with high confidence), so the features also describe the change since an earlier snapshot.
class EarlyStoppingRule {
 public:
  static constexpr size_t kStabilityFeatureCount = 12;
  static constexpr size_t kArrivalFeatureCount = 4;
  // The weight vector starts with those shared by all classes. It optionally continues with
  // kArrivalFeatureCount weights for each class.
  static constexpr size_t kSharedWeightCount = kStabilityFeatureCount * kArrivalFeatureCount;
  static constexpr size_t GetClassWeightOffset(size_t label) {
    return kSharedWeightCount + label * kArrivalFeatureCount;
  }

  struct Features {
    size_t label = 0;
    std::array<float, kArrivalFeatureCount> arrival_order{};  // Index 0 is the bias.
    // The outer product of `arrival_order` and the stability features; index 0 is the bias.
    std::array<float, kSharedWeightCount> shared{};

    // Returns the cost-weighted log-odds that `label` is the final label.
    float ComputeLogit(std::span<const float> weights) const;
  };

  // Returns nullopt for the first snapshot, and until the view has 10% more points than at the
  // previous accepted one, so that small chunks get no more opportunities to settle than large
  // ones.
  std::optional<Features> ComputeFeatures(ViewSnapshot snapshot, size_t label);

  // Returns whether the view is settled: from the first logit >= 0 until `label` changes.
  bool Update(ViewSnapshot snapshot, size_t label, std::span<const float> weights);

 private:
  std::optional<ViewSnapshot> previous_;
  // Sums, over the batches of points between snapshots, of their distribution shift.
  double vertical_shift_sum_ = 0;
  double horizontal_shift_sum_ = 0;
  double batch_count_ = 0;
  std::optional<size_t> settled_label_;
};

}  // namespace anyview
