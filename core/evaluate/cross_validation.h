#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/stage_timer.h"
#include "core/evaluate/folds.h"
#include "core/recognize/verdict.h"
#include "core/train/train.h"

namespace anyview {

struct EvaluationExample {
  Example example;
  FoldAssignment assignment;
};

struct EvaluationOptions {
  TrainOptions train;       // Its seed also determines the rotations.
  size_t repeat_count = 1;  // Repeat i adds i to train.seed.
  bool rotate = false;      // Applies a uniformly random rotation to each test object.
  // Classifies on one thread, so that stage durations are not distorted by shared caches.
  bool measure_time = false;
  bool keep_features = false;
};

// Each callback is optional.
struct EvaluationCallbacks {
  // `index` counts from 0 to `count`, over all folds of all repeats. Not called if there is only
  // one fold.
  std::function<void(const std::string& fold, size_t index, size_t count)> on_fold_start;
  SkipHandler on_skipped_training_example;
  SkipHandler on_missing_verdict;
};

struct TestResult {
  const Example* example = nullptr;
  absl::StatusOr<Verdict> verdict;
  StageTimer::Seconds stage_seconds;
  std::vector<float> features;  // Empty unless keep_features is set and extraction succeeded.
};

// The results of one model on one fold.
struct FoldResult {
  std::string fold;
  size_t repeat_index = 0;
  std::optional<float> explained_variance;  // Of the model's PCA, if it has one.
  std::vector<TestResult> tests;
};

// Tests each fold in each repeat, ordered by repeat and then by fold name. Each uses `model`, or
// if that is null, a model trained on the trainable examples of the other folds. The results point
// into `examples`.
absl::StatusOr<std::vector<FoldResult>> CrossValidate(std::span<const EvaluationExample> examples,
                                                      const std::shared_ptr<const Model>& model,
                                                      const EvaluationOptions& options,
                                                      const Execution& execution = {},
                                                      const EvaluationCallbacks& callbacks = {});

}  // namespace anyview
