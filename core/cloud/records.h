#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/cloud/point_cloud.h"

// Fixed-size binary records: the one decoder behind the wire's raw buffer and every binary file.
namespace anyview {

enum class ScalarType : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kFloat32,
  kFloat64,
  kInt64,
  kUint64,
};

size_t GetScalarSize(ScalarType type);

struct Field {
  size_t offset = 0;
  ScalarType type = ScalarType::kFloat32;
};

// A field of point i starts at byte field.offset + i * stride. With padded rows, that is relative
// to the start of the point's row, and i is the index within the row.
struct RecordLayout {
  size_t stride = 0;
  Field x;
  Field y;
  Field z;
  std::optional<Field> intensity;
  bool big_endian = false;
  // The size of a row in bytes, padding included, and its number of records: `row_step` and `width`
  // of a ROS PointCloud2. If row_stride is 0, the records are contiguous and row_width is ignored.
  size_t row_stride = 0;
  size_t row_width = 0;
};

// Decodes one scalar. `bytes` must hold GetScalarSize(type) bytes.
double DecodeScalar(const char* bytes, ScalarType type, bool big_endian);

// Reads an unsigned integer of `size` <= 8 bytes. Returns 0 if it extends past the end of `bytes`.
uint64_t ReadLittleEndian(std::string_view bytes, uint64_t offset, size_t size);

// Returns the number of complete records in `byte_count` bytes, or 0 if the strides are invalid.
size_t CountRecords(size_t byte_count, const RecordLayout& layout);

// Returns BAD_LAYOUT if fields overlap or exceed the stride, if a row's records exceed row_stride,
// or if `bytes` ends in an incomplete record or row.
absl::StatusOr<PointCloud> DecodeRecords(std::string_view bytes, const RecordLayout& layout);

// Decodes column-major data: each field is `count` contiguous values at its offset, and the stride
// is ignored. Returns BAD_LAYOUT if a field extends past the end of `bytes`.
absl::StatusOr<PointCloud> DecodeColumns(std::string_view bytes, const RecordLayout& layout,
                                         size_t count);

}  // namespace anyview
