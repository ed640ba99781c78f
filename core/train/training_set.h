#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <vector>

#include "core/base/parallel.h"
#include "core/recognize/model.h"
#include "core/train/example.h"
#include "core/train/train_options.h"

namespace anyview {

// A validated example from which views are sampled: a real scan, or a surface for simulated scans.
struct TrainingSource {
  size_t label = 0;  // An index into TrainingSet::classes.
  PointCloud scan;   // In world coordinates.
  Mesh surface;
  Vec3 dimensions;
  double radius = 0;
  // Whether unset sensor parameters are sampled for each view, instead of taking their defaults.
  bool randomizes_sensor = false;

  bool is_rendered() const { return !surface.triangles.empty(); }

  // Returns `scan`, or a simulated scan of `surface` from a random azimuth.
  PointCloud SampleView(const SensorSpec& sensor, Random& random) const;
};

struct TrainingSet {
  std::vector<ObjectClass> classes;  // Sorted by label.
  std::vector<TrainingSource> sources;
};

// The inputs of one training run.
struct TrainingContext {
  std::shared_ptr<const Model> untrained;  // Has a configured method, but no classifier or classes.
  TrainOptions options;
  Execution execution;
  TrainingSet set;

  // `MethodType` is the type that the trainer's CreateMethod returned.
  template <typename MethodType>
  const MethodType& GetMethod() const {
    return dynamic_cast<const MethodType&>(*untrained->method);
  }

  // Returns an empty vector if `cloud` cannot be classified.
  std::vector<float> ExtractFeatureValues(const PointCloud& cloud) const;
};

// Validates and measures the examples; `context.set` is not read. Unusable examples are passed to
// `on_skip`. Fails if a class has none left, or if its dimensions indicate wrong units.
absl::StatusOr<TrainingSet> PrepareTrainingSet(std::span<const Example* const> examples,
                                               const TrainingContext& context,
                                               bool randomizes_sensor, const SkipHandler& on_skip);

}  // namespace anyview
