#pragma once

#include "anyview/v1/model_file.pb.h"
#include "core/recognize/detector_model.h"

namespace anyview {

void SerializeDetector(const DetectorModel& detector, v1::StoredDetector& stored);

// The result is not validated.
DetectorModel DeserializeDetector(const v1::StoredDetector& stored);

}  // namespace anyview
