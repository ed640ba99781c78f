#include "core/io/cloud/formats/las.h"

#include <algorithm>

#include "core/base/status_macros.h"
#include "core/cloud/records.h"
#include "core/io/cloud/formats/readers.h"

namespace anyview {
namespace {

constexpr size_t kMinLasHeaderSize = 227;

Vec3 DecodeLasVector(std::string_view bytes, size_t offset) {
  const auto decode = [&](size_t axis) {
    return DecodeScalar(&bytes[offset + 8 * axis], ScalarType::kFloat64, false);
  };
  return {decode(0), decode(1), decode(2)};
}

absl::StatusOr<PointCloud> DecodeLasRecords(std::string_view bytes, uint64_t point_count,
                                            bool has_withheld_flag) {
  const uint64_t data_offset = ReadLittleEndian(bytes, 96, 4);
  const uint64_t stride = ReadLittleEndian(bytes, 105, 2);
  if (stride < 20 || data_offset < kMinLasHeaderSize) {
    return InvalidArgumentError("the LAS header is corrupt: record length {}, data offset {}",
                                stride, data_offset);
  }
  const std::string_view data = bytes.substr(std::min<uint64_t>(data_offset, bytes.size()));
  if (point_count > data.size() / stride)
    return TruncatedFileError("points", point_count, data.size() / stride);
  // All point formats start with these fields.
  const RecordLayout layout{.stride = stride,
                            .x = {0, ScalarType::kInt32},
                            .y = {4, ScalarType::kInt32},
                            .z = {8, ScalarType::kInt32},
                            .intensity = Field{12, ScalarType::kUint16}};
  ASSIGN_OR_RETURN(PointCloud cloud, DecodeRecords(data.substr(0, point_count * stride), layout));
  // The flag is in byte 15: bit 7 in point formats 0 to 5, and bit 2 in formats 6 to 10.
  const uint8_t withheld_mask = ReadLittleEndian(bytes, 104, 1) < 6 ? 0x80 : 0x04;
  for (size_t i = 0; has_withheld_flag && i < point_count; ++i) {
    if ((static_cast<uint8_t>(data[i * stride + 15]) & withheld_mask) != 0)
      cloud.points[i] = kWithheldPoint;
  }
  return cloud;
}

// Returns the metres per unit of each axis, or nullopt if the file declares no conversion.
absl::StatusOr<std::optional<Vec3>> ResolveLasUnits(const CrsUnits& crs,
                                                    const ReadOptions& options) {
  if (crs.horizontal)
    return Vec3{*crs.horizontal, *crs.horizontal, crs.vertical.value_or(*crs.horizontal)};
  const double vertical = crs.vertical.value_or(1);
  if (vertical == 1) return std::nullopt;
  if (crs.is_geographic) return Vec3{1, 1, vertical};
  if (options.unit) return std::nullopt;
  // Heights in feet occur both with feet and with metres on the horizontal axes.
  return MakeError(reason::kUnknownUnit,
                   "the coordinate system has a vertical unit of {:.7g} m, but no horizontal unit",
                   vertical);
}

}  // namespace

absl::StatusOr<ShapeFile> ReadLas(const ReaderInput& input) {
  const std::string_view bytes = input.bytes;
  if (!bytes.starts_with("LASF"))
    return InvalidArgumentError("not a LAS file: expected the signature 'LASF'");
  const uint64_t header_size =
      std::max<uint64_t>(kMinLasHeaderSize, ReadLittleEndian(bytes, 94, 2));
  if (bytes.size() < header_size)
    return TruncatedFileError("bytes of header", header_size, bytes.size());
  const uint64_t major_version = ReadLittleEndian(bytes, 24, 1);
  const uint64_t minor_version = ReadLittleEndian(bytes, 25, 1);
  if (major_version != 1 || minor_version > 5) {
    return InvalidArgumentError("LAS {}.{} is not supported: expected 1.0 to 1.5", major_version,
                                minor_version);
  }
  const uint64_t extended_count =
      minor_version >= 4 && header_size >= 255 ? ReadLittleEndian(bytes, 247, 8) : 0;
  const uint64_t point_count =
      extended_count != 0 ? extended_count : ReadLittleEndian(bytes, 107, 4);
  const Vec3 scale = DecodeLasVector(bytes, 131);
  const Vec3 offset = DecodeLasVector(bytes, 155);
  if (!IsFinite(scale) || !IsFinite(offset) || scale.x == 0 || scale.y == 0 || scale.z == 0) {
    return InvalidArgumentError(
        "the LAS header is corrupt: scale ({}, {}, {}) must be finite and non-zero, and offset "
        "({}, {}, {}) finite",
        scale.x, scale.y, scale.z, offset.x, offset.y, offset.z);
  }

  ShapeFile file;
  ASSIGN_OR_RETURN(file.units, ResolveLasUnits(ReadLasCrsUnits(bytes), input.options));
  const bool is_compressed = (ReadLittleEndian(bytes, 104, 1) & 0xc0) != 0;
  // In LAS 1.0, all 8 bits of the classification byte are the class.
  const bool has_withheld_flag = minor_version > 0;
  ASSIGN_OR_RETURN(file.shape.cloud, (is_compressed ? DecompressLaz : DecodeLasRecords)(
                                         bytes, point_count, has_withheld_flag));
  for (Vec3& p : file.shape.cloud.points)
    p = Vec3{p.x * scale.x, p.y * scale.y, p.z * scale.z} + offset;
  return file;
}

}  // namespace anyview
