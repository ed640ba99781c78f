#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/parallel.h"
#include "core/recognize/model.h"
#include "core/simulate/world/world.h"
#include "core/train/detector_samples.h"
#include "core/train/example.h"

namespace anyview {

// Draws training sweeps from the procedural world, in a user's own classes. An instance that
// belongs to none of them is clutter.
class SweepSimulator {
 public:
  // Assigns each kind of the world to the class that has its name, or the name of its road class.
  explicit SweepSimulator(std::span<const std::string> labels);

  // Whether some kind belongs to the class.
  bool HasKindOf(size_t class_index) const;

  // For the classes that no name matched, assigns the kinds that `model` recognizes as them. The
  // world's poles are then not clutter for a model with a class of poles, whatever its label.
  void MatchKindsByShape(const std::shared_ptr<const Model>& model, uint64_t seed,
                         const Execution& execution);

  // Places the user's meshes and scans in the scenes. An example with another label is clutter.
  void AddExamples(std::span<const Example* const> examples, bool are_complete_shapes);

  // The longest of the placed examples and the assigned kinds, in metres.
  double max_length() const { return max_length_; }

  // Thread-safe.
  TrainingSweep Simulate(Random& random) const;

  // Cuts out examples of each class from simulated sweeps, in equal numbers for each of its kinds.
  absl::StatusOr<std::vector<Example>> SimulateExamples(uint64_t seed,
                                                        const Execution& execution) const;

 private:
  void AssignKind(size_t kind, size_t class_index);

  std::vector<std::string> labels_;
  world::WorldOptions world_options_;
  std::vector<std::optional<size_t>> kind_classes_;  // Indexed by world::Instance::kind.
  double max_length_ = 0;
};

}  // namespace anyview
