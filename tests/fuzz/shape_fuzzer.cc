// Built once for each format, which FUZZED_FORMAT names.

#include <cstdint>
#include <cstdlib>

#include "core/io/cloud/shape_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  anyview::ReadOptions options{.format = FUZZED_FORMAT};
  if (size % 7 == 0) options.columns = {"_", "intensity", "x", "y", "z"};
  const auto file =
      anyview::ParseShapeFile({reinterpret_cast<const char*>(data), size}, "input", options);
  if (!file.ok()) return 0;
  const anyview::Shape shape = anyview::ApplyReadOptions(*file, options);
  if (!Validate(shape.cloud).ok()) std::abort();
  for (const anyview::Triangle& triangle : shape.triangles) {
    if (std::ranges::max(triangle) >= shape.cloud.size()) std::abort();
  }
  return 0;
}
