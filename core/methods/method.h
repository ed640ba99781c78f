#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "core/methods/feature_extractor.h"
#include "core/ml/scores.h"

namespace anyview {
namespace v1 {
class StoredModel;
}

// What code outside a method's directory may branch on. The defaults describe a method for lidar
// scans in metres.
struct MethodTraits {
  // The input covers the object's entire surface: meshes are sampled, not scanned, and the options
  // of a simulated sensor do not apply.
  bool needs_complete_surface = false;
  // The verdict ignores the object's size, so units and dimensions are not checked.
  bool is_scale_invariant = false;
  // Points are quantized to a lattice. Otherwise a cell is a distinct point, and float32 precision
  // is checked against the object's radius.
  bool uses_lattice = true;
  // Interim verdicts are computed only when the view has grown by 25%, which keeps their total cost
  // linear in the point count.
  bool throttles_interim_verdicts = false;
  // A verdict on about 1,000 cells is fast enough to compute on a network thread.
  bool has_low_latency = true;
};

// What one model requires of its input, and how much of it is retained.
struct InputSpec {
  double lattice_step = 0;  // In metres; 0 unless MethodTraits::uses_lattice.
  size_t cell_cap = 0;      // The maximum number of cells in a view.
  bool needs_intensity = false;
  bool needs_pose = false;
};

class Method;

// A method's entry in the registry (registry.h).
struct MethodRegistration {
  std::string_view name;
  MethodTraits traits;
  // Returns null if `stored` belongs to another method. The result is not validated.
  std::shared_ptr<const Method> (*deserialize)(const v1::StoredModel& stored);
};

// A method's configuration and, after training, its classifier. Immutable and thread-safe.
class Method {
 public:
  virtual ~Method() = default;

  std::string_view name() const { return registration_->name; }
  const MethodTraits& traits() const { return registration_->traits; }
  const InputSpec& input_spec() const { return input_spec_; }

  // Returns INVALID_ARGUMENT for a configuration value that is out of range.
  virtual absl::Status ValidateConfig() const = 0;

  // These require a valid configuration.
  virtual size_t GetFeatureCount() const = 0;
  virtual std::unique_ptr<FeatureExtractor> CreateExtractor() const = 0;
  // Whether the classifier maps GetFeatureCount() features to `class_count` scores.
  virtual bool HasValidClassifier(size_t class_count) const = 0;

  // Returns uncalibrated scores. Requires a valid classifier.
  virtual Scores ComputeScores(std::span<const float> features) const = 0;

  // Sets the `description` and `classifier` fields of `stored`.
  virtual void Serialize(v1::StoredModel& stored) const = 0;

  // Whether ComputeScores also fills Scores::early and Scores::embedding, which early stopping
  // requires.
  virtual bool supports_early_stopping() const { return false; }
  // The fraction of the training features' variance that PCA retains, if the method reports it.
  virtual std::optional<float> explained_variance() const { return std::nullopt; }

 protected:
  // `registration` has static storage duration.
  Method(const MethodRegistration& registration, const InputSpec& input_spec)
      : registration_(&registration), input_spec_(input_spec) {}

 private:
  const MethodRegistration* registration_;
  InputSpec input_spec_;
};

}  // namespace anyview
