#pragma once

#include "anyview/v1/models.pb.h"

namespace anyview {
struct Model;
}  // namespace anyview

namespace anyview::cli {

// Prints the model's settings, and each class's example count and typical dimensions.
void ReportModel(const v1::ModelInfo& model, bool json);
void ReportModel(const Model& model, bool json);

}  // namespace anyview::cli
