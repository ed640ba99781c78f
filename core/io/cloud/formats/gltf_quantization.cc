#include "core/io/cloud/formats/gltf_quantization.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <vector>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/cloud/records.h"
#include "core/io/files.h"
#include "core/io/text.h"

namespace anyview {
namespace {

using GltfJson = nlohmann::json;

constexpr int kGltfFloat = 5126;

struct GltfComponentType {
  int code;
  ScalarType type;
  double max_value;  // The value that represents 1 in a normalized accessor.
};

constexpr std::array kQuantizedTypes = {GltfComponentType{5120, ScalarType::kInt8, 127},
                                        GltfComponentType{5121, ScalarType::kUint8, 255},
                                        GltfComponentType{5122, ScalarType::kInt16, 32767},
                                        GltfComponentType{5123, ScalarType::kUint16, 65535}};

std::string DecodePercentEscapes(std::string_view uri) {
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    auto byte = static_cast<uint8_t>(uri[i]);
    if (byte == '%' && i + 2 < uri.size()) {
      std::from_chars(&uri[i + 1], &uri[i + 1] + 2, byte, 16);
      i += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

absl::StatusOr<std::string> LoadGltfBuffer(const GltfJson& buffer, std::string_view binary_chunk,
                                           const std::filesystem::path& directory) {
  if (!buffer.contains("uri")) return std::string(binary_chunk);
  const auto& uri = buffer.at("uri").get_ref<const std::string&>();
  if (uri.starts_with("data:")) {
    std::string bytes;
    if (!absl::Base64Unescape(uri.substr(uri.find(',') + 1), &bytes))
      return InvalidArgumentError("a glTF buffer's data URI is not valid base64");
    return bytes;
  }
  const std::filesystem::path path = directory / DecodePercentEscapes(uri);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored))
    return InvalidArgumentError("the glTF buffer '{}' does not exist", MakeExcerpt(uri));
  ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  return std::string(file.view().substr(0, buffer.at("byteLength").get<size_t>()));
}

// Appends the accessor's positions to `output` as float32.
absl::Status DequantizeAccessor(const GltfJson& accessor, const GltfJson& views,
                                const std::vector<std::string>& buffers, std::string& output) {
  const int code = accessor.at("componentType").get<int>();
  const auto* component = std::ranges::find(kQuantizedTypes, code, &GltfComponentType::code);
  if (component == kQuantizedTypes.end() || accessor.at("type") != "VEC3")
    return InvalidArgumentError("glTF positions must be VEC3 of 8-bit, 16-bit or float components");
  if (accessor.contains("sparse") || !accessor.contains("bufferView") ||
      views.at(accessor.at("bufferView").get<size_t>())
          .contains("/extensions/EXT_meshopt_compression"_json_pointer)) {
    return InvalidArgumentError(
        "quantized glTF positions that are sparse or compressed are not supported: export the mesh "
        "without compression");
  }
  const GltfJson& view = views.at(accessor.at("bufferView").get<size_t>());
  const size_t component_size = GetScalarSize(component->type);
  const size_t stride = std::max(view.value("byteStride", size_t{0}), 3 * component_size);
  const auto count = accessor.at("count").get<size_t>();
  // at() and substr() throw std::out_of_range for an invalid index or offset.
  const std::string_view data =
      std::string_view(buffers.at(view.at("buffer").get<size_t>()))
          .substr(view.value("byteOffset", size_t{0}), view.at("byteLength").get<size_t>())
          .substr(accessor.value("byteOffset", size_t{0}));
  if (data.size() < 3 * component_size || count - 1 > (data.size() - 3 * component_size) / stride) {
    return InvalidArgumentError("{} glTF positions with a stride of {} do not fit in {} bytes",
                                count, stride, data.size());
  }
  const bool is_normalized = accessor.value("normalized", false);
  for (size_t i = 0; i < 3 * count; ++i) {
    const double stored =
        DecodeScalar(&data[i / 3 * stride + i % 3 * component_size], component->type, false);
    const auto value =
        static_cast<float>(is_normalized ? std::max(stored / component->max_value, -1.0) : stored);
    output.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> DequantizeDocument(GltfJson document, std::string_view binary_chunk,
                                               const std::filesystem::path& directory) {
  std::vector<std::string> buffers;
  for (const GltfJson& buffer : document.at("buffers")) {
    ASSIGN_OR_RETURN(buffers.emplace_back(), LoadGltfBuffer(buffer, binary_chunk, directory));
  }
  GltfJson& views = document.at("bufferViews");
  std::string positions;
  for (const GltfJson& mesh : document.at("meshes")) {
    for (const GltfJson& primitive : mesh.at("primitives")) {
      if (!primitive.at("attributes").contains("POSITION")) continue;
      GltfJson& accessor =
          document.at("accessors").at(primitive.at("attributes").at("POSITION").get<size_t>());
      if (accessor.at("componentType") == kGltfFloat) continue;
      const size_t offset = positions.size();
      RETURN_IF_ERROR(DequantizeAccessor(accessor, views, buffers, positions));
      accessor = {{"bufferView", views.size()},
                  {"componentType", kGltfFloat},
                  {"count", accessor.at("count")},
                  {"type", "VEC3"}};
      views.push_back({{"buffer", buffers.size()},
                       {"byteOffset", offset},
                       {"byteLength", positions.size() - offset}});
    }
  }
  if (!positions.empty()) buffers.push_back(std::move(positions));
  GltfJson& embedded = document.at("buffers") = GltfJson::array();
  for (const std::string& bytes : buffers) {
    embedded.push_back(
        {{"byteLength", bytes.size()},
         {"uri", "data:application/octet-stream;base64," + absl::Base64Escape(bytes)}});
  }
  return document.dump();
}

}  // namespace

absl::StatusOr<std::string> DequantizeGltf(std::string_view json, std::string_view binary_chunk,
                                           const std::filesystem::path& directory) {
  try {
    return DequantizeDocument(GltfJson::parse(json), binary_chunk, directory);
  } catch (const std::exception& error) {
    return InvalidArgumentError("the glTF document is invalid: {}", MakeExcerpt(error.what()));
  }
}

}  // namespace anyview
