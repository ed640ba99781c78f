#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>

// KHR_mesh_quantization stores positions as integers, which assimp reinterprets as float32.
namespace anyview {

inline bool UsesGltfQuantization(std::string_view json) {
  return json.find("KHR_mesh_quantization") != std::string_view::npos;
}

// Returns an equivalent glTF document with float32 positions and embedded buffers. Accepts
// untrusted input. `binary_chunk` is a GLB file's BIN chunk; external buffers are in `directory`.
absl::StatusOr<std::string> DequantizeGltf(std::string_view json, std::string_view binary_chunk,
                                           const std::filesystem::path& directory);

}  // namespace anyview
