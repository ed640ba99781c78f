#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/errors.h"
#include "core/base/split.h"

namespace anyview {

namespace reason {
inline constexpr Reason kNothingToHoldOut{"NOTHING_TO_HOLD_OUT",
                                          absl::StatusCode::kInvalidArgument};
}  // namespace reason

// What a data set declares about one example.
struct ExampleMetadata {
  std::string label;
  Split split = Split::kTrain;
  std::string fold;  // Empty if the data set declares none.
};

// How an evaluation uses one example.
struct FoldAssignment {
  std::string test_fold;      // The fold in which it is tested; empty if it is never tested.
  bool is_trainable = false;  // Whether the models of the other folds are trained on it.

  bool is_used() const { return is_trainable || !test_fold.empty(); }
  bool operator==(const FoldAssignment&) const = default;
};

struct FoldOptions {
  bool trains_models = true;  // False if an existing model is tested.
  std::string only_fold;      // If not empty, no other fold is tested.
  size_t random_fold_count = 4;
  uint64_t seed = 1;
};

// Returns one assignment per example, by the first rule that applies:
// 1. `only_fold` is tested, if it is set.
// 2. If models are trained, each declared fold is tested.
// 3. The test split, or else the validation split, is tested as the fold "test".
// 4. An existing model is tested on all examples, as the fold "test".
// 5. Each of `random_fold_count` stratified folds is tested.
absl::StatusOr<std::vector<FoldAssignment>> AssignFolds(std::span<const ExampleMetadata> examples,
                                                        const FoldOptions& options);

// Returns a random fold index for each of `labels`. The folds' sizes differ by at most 1, both
// overall and for each label.
std::vector<size_t> AssignStratifiedFolds(const std::vector<std::string>& labels, size_t fold_count,
                                          uint64_t seed);

}  // namespace anyview
