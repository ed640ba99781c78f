#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/cloud/records.h"
#include "core/io/text.h"

namespace anyview {

struct PlyProperty {
  std::string name;
  ScalarType type = ScalarType::kFloat32;
  std::optional<ScalarType> length_type;  // Set if the property is a list.
};

struct PlyElement {
  std::string name;
  uint64_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  bool ascii = true;
  bool big_endian = false;
  std::vector<PlyElement> elements;
};

// Advances `lines` to the start of the data.
absl::StatusOr<PlyHeader> ReadPlyHeader(LineReader& lines);

}  // namespace anyview
