#include "core/evaluate/folds.h"

#include <algorithm>
#include <set>

#include "core/base/random.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

absl::StatusOr<std::vector<std::string>> DrawRandomFolds(std::span<const ExampleMetadata> examples,
                                                         const FoldOptions& options) {
  if (options.random_fold_count < 2) {
    return InvalidArgumentError("random_fold_count must be at least 2, got {}",
                                options.random_fold_count);
  }
  std::vector<std::string> labels(examples.size());
  std::ranges::transform(examples, labels.begin(), &ExampleMetadata::label);
  if (std::set(labels.begin(), labels.end()).size() == labels.size()) {
    return MakeError(reason::kNothingToHoldOut,
                     "each class has one example, so none can be held out");
  }
  std::vector<std::string> folds;
  for (const size_t index : AssignStratifiedFolds(labels, options.random_fold_count, options.seed))
    folds.push_back(std::to_string(index));
  return folds;
}

absl::StatusOr<std::vector<std::string>> SelectTestFolds(std::span<const ExampleMetadata> examples,
                                                         const FoldOptions& options) {
  std::vector<std::string> folds(examples.size());
  std::ranges::transform(examples, folds.begin(), &ExampleMetadata::fold);
  if (!options.only_fold.empty()) {
    if (std::ranges::count(folds, options.only_fold) == 0)
      return InvalidArgumentError("the data set has no fold '{}'", options.only_fold);
    for (std::string& fold : folds) {
      if (fold != options.only_fold) fold.clear();
    }
    return folds;
  }
  if (options.trains_models && !std::ranges::all_of(folds, &std::string::empty)) return folds;

  Split test_split = Split::kTrain;
  for (const Split split : {Split::kValidation, Split::kTest}) {
    if (std::ranges::count(examples, split, &ExampleMetadata::split) > 0) test_split = split;
  }
  if (options.trains_models && test_split == Split::kTrain)
    return DrawRandomFolds(examples, options);
  for (size_t i = 0; i < examples.size(); ++i)
    folds[i] = examples[i].split == test_split ? "test" : "";
  return folds;
}

}  // namespace

absl::StatusOr<std::vector<FoldAssignment>> AssignFolds(std::span<const ExampleMetadata> examples,
                                                        const FoldOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<std::string> folds, SelectTestFolds(examples, options));
  std::vector<FoldAssignment> assignments(examples.size());
  for (size_t i = 0; i < examples.size(); ++i)
    assignments[i] = {folds[i], options.trains_models && examples[i].split == Split::kTrain};
  return assignments;
}

std::vector<size_t> AssignStratifiedFolds(const std::vector<std::string>& labels, size_t fold_count,
                                          uint64_t seed) {
  std::vector<size_t> order = Random(seed).SamplePermutation(labels.size());
  std::ranges::stable_sort(order, {}, [&](size_t i) -> const std::string& { return labels[i]; });
  std::vector<size_t> fold_indices(labels.size());
  for (size_t i = 0; i < order.size(); ++i) fold_indices[order[i]] = i % fold_count;
  return fold_indices;
}

}  // namespace anyview
