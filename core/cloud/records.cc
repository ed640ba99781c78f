#include "core/cloud/records.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "core/base/errors.h"
#include "core/base/large_vector.h"

namespace anyview {
namespace {

// Calls `visitor` with a zero of the C++ type that corresponds to `type`.
template <typename Visitor>
auto VisitScalarType(ScalarType type, Visitor visitor) {
  switch (type) {
    case ScalarType::kInt8:
      return visitor(int8_t{});
    case ScalarType::kUint8:
      return visitor(uint8_t{});
    case ScalarType::kInt16:
      return visitor(int16_t{});
    case ScalarType::kUint16:
      return visitor(uint16_t{});
    case ScalarType::kInt32:
      return visitor(int32_t{});
    case ScalarType::kUint32:
      return visitor(uint32_t{});
    case ScalarType::kInt64:
      return visitor(int64_t{});
    case ScalarType::kUint64:
      return visitor(uint64_t{});
    case ScalarType::kFloat32:
      return visitor(float{});
    case ScalarType::kFloat64:
      break;
  }
  return visitor(double{});
}

template <typename T>
double LoadScalar(const char* bytes, bool big_endian) {
  std::array<char, sizeof(T)> copy;
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (big_endian != (std::endian::native == std::endian::big)) std::ranges::reverse(copy);
  return static_cast<double>(std::bit_cast<T>(copy));
}

struct NamedField {
  std::string_view name;
  Field field;

  size_t end() const { return field.offset + GetScalarSize(field.type); }
};

std::vector<NamedField> ListFields(const RecordLayout& layout) {
  std::vector<NamedField> fields = {{"x", layout.x}, {"y", layout.y}, {"z", layout.z}};
  if (layout.intensity) fields.push_back({"intensity", *layout.intensity});
  return fields;
}

// Decodes the usual layout in one pass over `records`, and prefetches the next `count` elements of
// `records` and `points`, where there are `remaining_count` in all.
void DecodeFloatPoints(const char* records, const RecordLayout& layout, size_t count,
                       size_t remaining_count, Vec3* points) {
  constexpr bool kIsBigEndian = std::endian::native == std::endian::big;
  const size_t stride = layout.stride;
  const std::array offsets = {layout.x.offset, layout.y.offset, layout.z.offset};
  const size_t distance = std::min(count, remaining_count - count);
  for (size_t i = 0; i < count; ++i) {
    const char* record = records + i * stride;
    __builtin_prefetch(record + distance * stride, 0, 2);
    __builtin_prefetch(points + i + distance, 1, 2);
    points[i] = {LoadScalar<float>(record + offsets[0], kIsBigEndian),
                 LoadScalar<float>(record + offsets[1], kIsBigEndian),
                 LoadScalar<float>(record + offsets[2], kIsBigEndian)};
  }
}

// A `stride` of 0 selects each field's scalar size.
PointCloud DecodeFields(const char* bytes, const RecordLayout& layout, size_t stride,
                        size_t count) {
  // Field by field, so that the type is resolved outside the loop, in blocks that stay in cache.
  constexpr size_t kBlockSize = 512;
  PointCloud cloud;
  ReserveWithHugePages(cloud.points, count);
  if (layout.intensity) ReserveWithHugePages(cloud.intensity, count);
  cloud.single_precision = layout.x.type == ScalarType::kFloat32 &&
                           layout.y.type == ScalarType::kFloat32 &&
                           layout.z.type == ScalarType::kFloat32;
  const bool has_native_floats = cloud.single_precision && stride != 0 &&
                                 layout.big_endian == (std::endian::native == std::endian::big);
  // A block never spans the padding between two rows.
  const bool has_rows = stride != 0 && layout.row_stride != 0;
  const size_t row_width = has_rows ? layout.row_width : count;
  const size_t row_padding = has_rows ? layout.row_stride - row_width * stride : 0;
  for (size_t first = 0, last = 0; first < count; first = last) {
    const size_t row = first / row_width;
    last = std::min((row + 1) * row_width, first + kBlockSize);
    cloud.points.resize(last);
    const auto read = [&](const Field& field, auto store) {
      VisitScalarType(field.type, [&]<typename T>(T) {
        const size_t step = stride == 0 ? sizeof(T) : stride;
        const char* start = bytes + row * row_padding + field.offset;
        const bool big_endian = layout.big_endian;
        for (size_t i = first; i < last; ++i) store(i, LoadScalar<T>(start + i * step, big_endian));
      });
    };
    Vec3* points = cloud.points.data();
    if (has_native_floats) {
      DecodeFloatPoints(bytes + row * row_padding + first * stride, layout, last - first,
                        count - first, points + first);
    } else {
      read(layout.x, [&](size_t i, double value) { points[i].x = value; });
      read(layout.y, [&](size_t i, double value) { points[i].y = value; });
      read(layout.z, [&](size_t i, double value) { points[i].z = value; });
    }
    if (layout.intensity) {
      cloud.intensity.resize(last);
      read(*layout.intensity,
           [&](size_t i, double value) { cloud.intensity[i] = static_cast<float>(value); });
    }
  }
  return cloud;
}

}  // namespace

size_t GetScalarSize(ScalarType type) {
  return VisitScalarType(type, [](auto zero) { return sizeof(zero); });
}

double DecodeScalar(const char* bytes, ScalarType type, bool big_endian) {
  return VisitScalarType(type, [&]<typename T>(T) { return LoadScalar<T>(bytes, big_endian); });
}

size_t CountRecords(size_t byte_count, const RecordLayout& layout) {
  if (layout.stride == 0) return 0;
  if (layout.row_stride == 0) return byte_count / layout.stride;
  if (layout.row_width > layout.row_stride / layout.stride) return 0;
  return byte_count / layout.row_stride * layout.row_width;
}

absl::StatusOr<PointCloud> DecodeRecords(std::string_view bytes, const RecordLayout& layout) {
  const std::vector<NamedField> fields = ListFields(layout);
  for (size_t i = 0; i < fields.size(); ++i) {
    const NamedField& a = fields[i];
    if (a.field.offset > layout.stride || a.end() > layout.stride) {
      return MakeError(reason::kBadLayout,
                       "field {} ({} bytes at offset {}) does not fit in a stride of {} bytes",
                       a.name, GetScalarSize(a.field.type), a.field.offset, layout.stride);
    }
    for (const NamedField& b : std::span(fields).first(i)) {
      if (a.field.offset < b.end() && b.field.offset < a.end()) {
        return MakeError(reason::kBadLayout, "fields {} (offset {}) and {} (offset {}) overlap",
                         b.name, b.field.offset, a.name, a.field.offset);
      }
    }
  }
  if (layout.row_stride != 0) {
    if (CountRecords(layout.row_stride, layout) == 0) {
      return MakeError(reason::kBadLayout,
                       "row_width must be from 1 to row_stride / stride ({} / {}), got {}",
                       layout.row_stride, layout.stride, layout.row_width);
    }
    if (bytes.size() % layout.row_stride != 0) {
      return MakeError(reason::kBadLayout,
                       "the size of {} bytes is not a multiple of row_stride ({} bytes)",
                       bytes.size(), layout.row_stride);
    }
  } else if (bytes.size() % layout.stride != 0) {
    return MakeError(reason::kBadLayout,
                     "the size of {} bytes is not a multiple of the stride of {} bytes: {} points "
                     "and {} bytes remain",
                     bytes.size(), layout.stride, bytes.size() / layout.stride,
                     bytes.size() % layout.stride);
  }
  return DecodeFields(bytes.data(), layout, layout.stride, CountRecords(bytes.size(), layout));
}

absl::StatusOr<PointCloud> DecodeColumns(std::string_view bytes, const RecordLayout& layout,
                                         size_t count) {
  for (const auto& [name, field] : ListFields(layout)) {
    if (field.offset > bytes.size() ||
        count > (bytes.size() - field.offset) / GetScalarSize(field.type)) {
      return MakeError(reason::kBadLayout, "{} values of {} from offset {} do not fit in {} bytes",
                       count, name, field.offset, bytes.size());
    }
  }
  return DecodeFields(bytes.data(), layout, 0, count);
}

uint64_t ReadLittleEndian(std::string_view bytes, uint64_t offset, size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return 0;
  uint64_t number = 0;
  for (size_t i = 0; i < size; ++i)
    number |= uint64_t{static_cast<uint8_t>(bytes[offset + i])} << (8 * i);
  return number;
}

}  // namespace anyview
