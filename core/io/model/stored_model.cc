#include "core/io/model/stored_model.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/model/stored_detector.h"
#include "core/methods/registry.h"

namespace anyview {
namespace {

void SerializeClass(const ObjectClass& object_class, v1::StoredClass& stored) {
  stored.set_label(object_class.label);
  stored.set_examples(object_class.example_count);
  stored.set_radius(object_class.radius);
  v1::Vector3& dimensions = *stored.mutable_dimensions();
  dimensions.set_x(object_class.dimensions.x);
  dimensions.set_y(object_class.dimensions.y);
  dimensions.set_z(object_class.dimensions.z);
}

ObjectClass DeserializeClass(const v1::StoredClass& stored) {
  const v1::Vector3& dimensions = stored.dimensions();
  return {stored.label(),
          stored.examples(),
          {dimensions.x(), dimensions.y(), dimensions.z()},
          stored.radius()};
}

void SerializeCalibration(const Model& model, v1::StoredCalibration& stored) {
  const Calibration& calibration = model.calibration;
  stored.set_sharpness(calibration.inverse_temperature);
  stored.set_unknown_below(calibration.unknown_threshold);
  stored.mutable_usual_familiarity()->Add(calibration.familiarity_baseline.begin(),
                                          calibration.familiarity_baseline.end());
  stored.set_early_gain(calibration.early_gain);
  stored.set_early_offset(calibration.early_offset);
  stored.mutable_settling_weights()->Add(calibration.early_stopping_weights.begin(),
                                         calibration.early_stopping_weights.end());
  if (model.one_class_calibration) {
    stored.mutable_one_class()->set_midpoint(model.one_class_calibration->midpoint);
    stored.mutable_one_class()->set_slope(model.one_class_calibration->slope);
  }
}

absl::Status DeserializeCalibration(const v1::StoredCalibration& stored, Model& model) {
  Calibration& calibration = model.calibration;
  if (stored.usual_familiarity_size() != std::ssize(calibration.familiarity_baseline)) {
    return InvalidArgumentError("calibration.familiarity_baseline must have {} values, got {}",
                                calibration.familiarity_baseline.size(),
                                stored.usual_familiarity_size());
  }
  std::ranges::copy(stored.usual_familiarity(), calibration.familiarity_baseline.begin());
  calibration.inverse_temperature = stored.sharpness();
  calibration.unknown_threshold = stored.unknown_below();
  calibration.early_gain = stored.early_gain();
  calibration.early_offset = stored.early_offset();
  calibration.early_stopping_weights.assign(stored.settling_weights().begin(),
                                            stored.settling_weights().end());
  if (stored.has_one_class())
    model.one_class_calibration = {stored.one_class().midpoint(), stored.one_class().slope()};
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Method>> DeserializeMethod(const v1::StoredModel& stored) {
  for (const MethodRegistration* registration : GetRegisteredMethods()) {
    if (std::shared_ptr<const Method> method = registration->deserialize(stored)) return method;
  }
  return InvalidArgumentError("its features and classifier match no method of this release");
}

}  // namespace

v1::StoredModel SerializeModel(const Model& model) {
  v1::StoredModel stored;
  for (const ObjectClass& object_class : model.classes)
    SerializeClass(object_class, *stored.add_classes());
  SerializeCalibration(model, *stored.mutable_calibration());
  model.method->Serialize(stored);
  if (model.detector) SerializeDetector(*model.detector, *stored.mutable_detector());
  return stored;
}

absl::StatusOr<Model> DeserializeModel(const v1::StoredModel& stored) {
  Model model;
  ASSIGN_OR_RETURN(model.method, DeserializeMethod(stored));
  for (const v1::StoredClass& entry : stored.classes())
    model.classes.push_back(DeserializeClass(entry));
  RETURN_IF_ERROR(DeserializeCalibration(stored.calibration(), model));
  if (stored.has_detector())
    model.detector = std::make_shared<const DetectorModel>(DeserializeDetector(stored.detector()));
  RETURN_IF_ERROR(Validate(model));
  return model;
}

}  // namespace anyview
