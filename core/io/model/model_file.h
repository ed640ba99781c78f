#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/recognize/model.h"

// The .anyview file: see docs/model-file.md.
namespace anyview {

inline constexpr std::string_view kModelExtension = ".anyview";

// Returns the content of the model's file. `model` must be valid.
std::string EncodeModel(const Model& model);

// Returns a valid model with an empty name, or DAMAGED_MODEL. Safe on untrusted input.
absl::StatusOr<Model> DecodeModel(std::string_view bytes);

// Adds the header and the checksum to a serialized StoredModel.
std::string SealModel(std::string_view body, uint64_t format_version = 1);

// The model's name is the file's stem. Error messages do not include `path`.
absl::StatusOr<std::shared_ptr<const Model>> LoadModel(const std::filesystem::path& path);

}  // namespace anyview
