#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/methods/method.h"
#include "core/ml/calibration.h"

namespace anyview {

struct DetectorModel;

struct ObjectClass {
  std::string label;
  size_t example_count = 0;
  // Medians over the examples, in metres.
  Vec3 dimensions;    // Length, width and height.
  double radius = 0;  // See FeatureVector::radius.
};

// The softmax of a single score is always 1, so a model of one class derives its confidence from
// the familiarity instead, with a logistic function.
struct OneClassCalibration {
  float midpoint = 0;  // The familiarity at which the confidence is half of its maximum.
  float slope = 1;

  // Returns a value in [0, 0.99].
  float ComputeConfidence(float familiarity) const;
};

// Everything that determines a verdict. Sessions share it and never modify it.
struct Model {
  std::string name;                      // The file name without its extension.
  std::string version;                   // A hash of the file's content.
  std::shared_ptr<const Method> method;  // Not null in a valid model.
  Calibration calibration;
  // Only with a single class. Files written by release 0.2.0 or earlier do not have it.
  std::optional<OneClassCalibration> one_class_calibration;
  std::vector<ObjectClass> classes;               // In the order of the classifier's scores.
  std::shared_ptr<const DetectorModel> detector;  // Optional; used only by FindObjects.

  std::string_view method_name() const { return method->name(); }
  const MethodTraits& traits() const { return method->traits(); }
  double lattice_step() const { return method->input_spec().lattice_step; }
  size_t cell_cap() const { return method->input_spec().cell_cap; }
  bool needs_intensity() const { return method->input_spec().needs_intensity; }
  bool needs_pose() const { return method->input_spec().needs_pose; }

  // Returns the classifier's scores, with the familiarity normalized for the cell count.
  Scores ComputeScores(const FeatureVector& features) const;
};

// Returns INVALID_ARGUMENT unless the method, classes and calibration are consistent. A session
// on a valid model makes no out-of-bounds access.
absl::Status Validate(const Model& model);

}  // namespace anyview
