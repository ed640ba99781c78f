#pragma once

#include <absl/status/statusor.h>

#include "anyview/v1/model_file.pb.h"
#include "core/recognize/model.h"

// Conversions between a Model and the body of its file.
namespace anyview {

v1::StoredModel SerializeModel(const Model& model);

// Returns INVALID_ARGUMENT unless the result is a valid model. Its name and version are empty.
absl::StatusOr<Model> DeserializeModel(const v1::StoredModel& stored);

}  // namespace anyview
