#include "core/evaluate/cross_validation.h"

#include <set>

#include "core/base/status_macros.h"
#include "core/recognize/session.h"
#include "core/train/augment.h"

namespace anyview {
namespace {

TestResult TestExample(const std::shared_ptr<const Model>& model, const Example& example,
                       const EvaluationOptions& options, Random random) {
  absl::StatusOr<PointCloud> cloud =
      ConvertToPointCloud(example.shape, model->traits().needs_complete_surface);
  if (!cloud.ok()) return {&example, cloud.status()};
  if (options.rotate) cloud = RotateRandomly(*cloud, random);
  TestResult result;
  result.example = &example;
  {
    const StageTimer timer;
    result.verdict = Classify(model, *cloud);
    result.stage_seconds = timer.seconds();
  }
  if (options.keep_features)
    result.features = ExtractFeatures(model, *cloud).value_or(FeatureVector{}).values;
  return result;
}

absl::StatusOr<FoldResult> EvaluateFold(std::span<const EvaluationExample> examples,
                                        const std::string& fold, std::shared_ptr<const Model> model,
                                        const EvaluationOptions& options, Execution execution,
                                        const EvaluationCallbacks& callbacks) {
  std::vector<const Example*> training_examples;
  std::vector<size_t> test_indices;
  for (size_t i = 0; i < examples.size(); ++i) {
    if (examples[i].assignment.test_fold == fold) {
      test_indices.push_back(i);
    } else if (examples[i].assignment.is_trainable) {
      training_examples.push_back(&examples[i].example);
    }
  }
  if (!model) {
    ASSIGN_OR_RETURN(Model trained_model, Train(training_examples, options.train, execution,
                                                callbacks.on_skipped_training_example));
    model = std::make_shared<const Model>(std::move(trained_model));
  }

  FoldResult result{.fold = fold, .tests = std::vector<TestResult>(test_indices.size())};
  result.explained_variance = model->method->explained_variance();
  if (options.measure_time) execution.threads = 1;
  execution.ForEach("testing", test_indices.size(), [&](size_t i) {
    result.tests[i] = TestExample(model, examples[test_indices[i]].example, options,
                                  Random(MixBits(options.train.seed) + 1, test_indices[i]));
  });
  for (const TestResult& test : result.tests) {
    if (!test.verdict.ok() && callbacks.on_missing_verdict)
      callbacks.on_missing_verdict(*test.example, test.verdict.status());
  }
  return result;
}

}  // namespace

absl::StatusOr<std::vector<FoldResult>> CrossValidate(std::span<const EvaluationExample> examples,
                                                      const std::shared_ptr<const Model>& model,
                                                      const EvaluationOptions& options,
                                                      const Execution& execution,
                                                      const EvaluationCallbacks& callbacks) {
  if (options.repeat_count == 0) return InvalidArgumentError("repeat_count must be at least 1");
  std::set<std::string> folds;
  for (const EvaluationExample& example : examples) folds.insert(example.assignment.test_fold);
  folds.erase("");
  if (folds.empty()) return InvalidArgumentError("there is no test example");

  std::vector<FoldResult> results;
  EvaluationOptions repeat_options = options;
  for (size_t repeat_index = 0; repeat_index < options.repeat_count; ++repeat_index) {
    repeat_options.train.seed = options.train.seed + repeat_index;
    for (const std::string& fold : folds) {
      if (folds.size() > 1 && callbacks.on_fold_start)
        callbacks.on_fold_start(fold, results.size(), folds.size() * options.repeat_count);
      ASSIGN_OR_RETURN(FoldResult result,
                       EvaluateFold(examples, fold, model, repeat_options, execution, callbacks));
      result.repeat_index = repeat_index;
      results.push_back(std::move(result));
    }
  }
  return results;
}

}  // namespace anyview
