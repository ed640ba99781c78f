#pragma once

#include "anyview/v1/model_file.pb.h"
#include "core/kernels/linear_map.h"
#include "core/methods/common/whole_shape_config.h"

// Conversions for the parts of the model file's schema that several methods share.
namespace anyview {

void SerializeLinearMap(const LinearMap& map, v1::StoredLinearMap& stored);

// Returns an empty map, which HasCompatibleShapes rejects, if `stored` has inconsistent sizes or a
// non-finite value.
LinearMap DeserializeLinearMap(const v1::StoredLinearMap& stored);

void SerializeWholeShapeConfig(const WholeShapeConfig& config, v1::StoredWholeShape& stored);
WholeShapeConfig DeserializeWholeShapeConfig(const v1::StoredWholeShape& stored);

}  // namespace anyview
