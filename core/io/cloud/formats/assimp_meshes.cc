#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>

#include "core/base/status_macros.h"
#include "core/cloud/records.h"
#include "core/io/cloud/formats/gltf_quantization.h"
#include "core/io/cloud/formats/readers.h"
#include "core/io/files.h"
#include "core/io/text.h"

namespace anyview {
namespace {

constexpr unsigned kPostProcessingSteps = aiProcess_ValidateDataStructure | aiProcess_Triangulate;
constexpr size_t kGlbHeaderSize = 12;
constexpr size_t kGlbChunkHeaderSize = 8;

// Appends a transformed copy of each mesh that `node` or a descendant instantiates.
void AppendNodeMeshes(const aiScene& scene, const aiNode& node, const aiMatrix4x4t<double>& parent,
                      Shape& shape) {
  const aiMatrix4x4t<double> transform =
      parent * static_cast<aiMatrix4x4t<double>>(node.mTransformation);
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[index];
    const auto first_vertex = static_cast<uint32_t>(shape.cloud.size());
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
      const aiVector3t<double> p = transform * static_cast<aiVector3t<double>>(vertex);
      shape.cloud.points.push_back({p.x, p.y, p.z});
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      shape.triangles.push_back({first_vertex + face.mIndices[0], first_vertex + face.mIndices[1],
                                 first_vertex + face.mIndices[2]});
    }
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    AppendNodeMeshes(scene, *child, transform, shape);
}

absl::StatusOr<ShapeFile> ExtractShape(const Assimp::Importer& importer) {
  const aiScene* scene = importer.GetScene();
  if (scene == nullptr)
    return InvalidArgumentError("cannot import the mesh: {}", importer.GetErrorString());
  ShapeFile file;
  AppendNodeMeshes(*scene, *scene->mRootNode, {}, file.shape);
  return file;
}

// assimp does not validate the container's version and lengths, and reads out of bounds.
absl::Status ValidateGlb(std::string_view bytes) {
  constexpr size_t kMinSize = kGlbHeaderSize + kGlbChunkHeaderSize;
  if (bytes.size() < kMinSize) return TruncatedFileError("bytes of header", kMinSize, bytes.size());
  if (const uint64_t version = ReadLittleEndian(bytes, 4, 4); version != 2)
    return InvalidArgumentError("binary glTF version {} is not supported: export it as glTF 2",
                                version);
  const uint64_t length = ReadLittleEndian(bytes, 8, 4);
  if (length > bytes.size()) return TruncatedFileError("bytes", length, bytes.size());
  uint64_t end = kGlbHeaderSize;
  while (end + kGlbChunkHeaderSize <= length)
    end += kGlbChunkHeaderSize + ReadLittleEndian(bytes, end, 4);
  if (end == kGlbHeaderSize || end > length)
    return InvalidArgumentError("the GLB file is corrupt: its chunks do not fit in {} bytes",
                                length);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ShapeFile> ReadStl(const ReaderInput& input) {
  constexpr size_t kHeaderSize = 84;
  constexpr size_t kFacetSize = 50;
  std::string_view bytes = input.bytes;
  std::string storage;
  // A binary file's header may start with "solid" too, but ASCII STL contains no NUL bytes.
  const auto text = DecodeText(bytes, "", storage);
  if (text.ok() && TrimWhitespace(*text).starts_with("solid") &&
      text->substr(0, 512).find('\0') == std::string_view::npos) {
    bytes = TrimWhitespace(*text);
    const size_t end = bytes.rfind("endsolid");
    if (end == std::string_view::npos || bytes.find("endfacet", end) != std::string_view::npos) {
      return InvalidArgumentError("the file is truncated: expected 'endsolid' at the end");
    }
  } else {
    if (bytes.size() < kHeaderSize)
      return TruncatedFileError("bytes of header", kHeaderSize, bytes.size());
    const uint64_t facet_count = ReadLittleEndian(bytes, kHeaderSize - 4, 4);
    if (facet_count > (bytes.size() - kHeaderSize) / kFacetSize)
      return TruncatedFileError("triangles", facet_count,
                                (bytes.size() - kHeaderSize) / kFacetSize);
    bytes =
        bytes.substr(0, kHeaderSize + facet_count * kFacetSize);  // assimp rejects trailing bytes.
  }
  Assimp::Importer importer;
  importer.ReadFileFromMemory(bytes.data(), bytes.size(), kPostProcessingSteps, "stl");
  ASSIGN_OR_RETURN(ShapeFile file, ExtractShape(importer));
  file.shape.cloud.single_precision = true;
  return file;
}

absl::StatusOr<ShapeFile> ReadGltf(const ReaderInput& input) {
  const std::string_view bytes = input.bytes;
  const bool is_binary = bytes.starts_with("glTF");
  std::string_view json = bytes;
  std::string_view binary_chunk;
  if (is_binary) {
    RETURN_IF_ERROR(ValidateGlb(bytes));
    json = bytes.substr(kGlbHeaderSize + kGlbChunkHeaderSize,
                        ReadLittleEndian(bytes, kGlbHeaderSize, 4));
    binary_chunk = bytes.substr(
        std::min(bytes.size(), kGlbHeaderSize + 2 * kGlbChunkHeaderSize + json.size()));
  }
  Assimp::Importer importer;
  std::error_code ignored;
  if (UsesGltfQuantization(json)) {
    ASSIGN_OR_RETURN(const std::string document,
                     DequantizeGltf(json, binary_chunk, input.path.parent_path()));
    importer.ReadFileFromMemory(document.data(), document.size(), kPostProcessingSteps, "gltf");
  } else if (!is_binary && GetLowercaseExtension(input.path) == "gltf" &&
             std::filesystem::file_size(input.path, ignored) == bytes.size()) {
    // Reading by path resolves external buffers. The sizes differ if `bytes` was decompressed.
    importer.ReadFile(input.path.string(), kPostProcessingSteps);
  } else {
    importer.ReadFileFromMemory(bytes.data(), bytes.size(), kPostProcessingSteps,
                                is_binary ? "glb" : "gltf");
  }
  ASSIGN_OR_RETURN(ShapeFile file, ExtractShape(importer));
  file.up = UpAxis{.axis = 1};
  return file;
}

}  // namespace anyview
