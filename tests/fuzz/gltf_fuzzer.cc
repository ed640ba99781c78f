#include <cstdint>

#include "core/io/cloud/formats/gltf_quantization.h"

// Covers the part of the glTF reader that precedes assimp. The input is also the BIN chunk.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  anyview::DequantizeGltf(bytes, bytes, "no-such-directory").IgnoreError();
  return 0;
}
