#include <array>
#include <bit>
#include <cstring>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/cloud/records.h"
#include "wire/compact_points.h"
#include "wire/conversions.h"
#include "wire/geometry_conversions.h"

namespace anyview {
namespace {

constexpr bool kBigEndian = std::endian::native == std::endian::big;

void SetField(v1::Field& field, uint32_t offset, v1::FieldType type) {
  field.set_offset(offset);
  field.set_type(type);
}

void EncodeRawPoints(const PointCloud& cloud, v1::RawPoints& raw, bool with_intensity) {
  const size_t stride = sizeof(Vec3) + (with_intensity ? sizeof(float) : 0);
  raw.set_stride(stride);
  raw.set_big_endian(kBigEndian);
  SetField(*raw.mutable_x(), offsetof(Vec3, x), v1::FIELD_TYPE_FLOAT64);
  SetField(*raw.mutable_y(), offsetof(Vec3, y), v1::FIELD_TYPE_FLOAT64);
  SetField(*raw.mutable_z(), offsetof(Vec3, z), v1::FIELD_TYPE_FLOAT64);
  if (with_intensity) SetField(*raw.mutable_intensity(), sizeof(Vec3), v1::FIELD_TYPE_FLOAT32);
  std::string& data = *raw.mutable_data();
  data.resize(cloud.size() * stride);
  for (size_t i = 0; i < cloud.size(); ++i) {
    std::memcpy(&data[i * stride], &cloud.points[i], sizeof(Vec3));
    if (with_intensity)
      std::memcpy(&data[i * stride + sizeof(Vec3)], &cloud.intensity[i], sizeof(float));
  }
}

absl::StatusOr<Field> DecodeField(std::string_view name, const v1::Field& message) {
  constexpr std::array kTypes = {ScalarType::kInt8,    ScalarType::kUint8,  ScalarType::kInt16,
                                 ScalarType::kUint16,  ScalarType::kInt32,  ScalarType::kUint32,
                                 ScalarType::kFloat32, ScalarType::kFloat64};
  const int type = message.type();
  if (type < v1::FIELD_TYPE_INT8 || type > v1::FIELD_TYPE_FLOAT64) {
    return MakeError(reason::kBadLayout, "raw.{}.type must be from 1 to 8, got {}", name, type);
  }
  return Field{message.offset(), kTypes[type - 1]};
}

absl::StatusOr<PointCloud> DecodeRawPoints(const v1::Points& message) {
  if (!message.xyz().empty() || !message.intensity().empty()) {
    return MakeError(reason::kBadLayout, "xyz and intensity must be empty if raw is set");
  }
  const v1::RawPoints& raw = message.raw();
  if (raw.data().empty()) return PointCloud{};
  RecordLayout layout{.stride = raw.stride(),
                      .big_endian = raw.big_endian(),
                      .row_stride = raw.row_stride(),
                      .row_width = raw.row_width()};
  ASSIGN_OR_RETURN(layout.x, DecodeField("x", raw.x()));
  ASSIGN_OR_RETURN(layout.y, DecodeField("y", raw.y()));
  ASSIGN_OR_RETURN(layout.z, DecodeField("z", raw.z()));
  if (raw.has_intensity()) {
    ASSIGN_OR_RETURN(layout.intensity, DecodeField("intensity", raw.intensity()));
  }
  return DecodeRecords(raw.data(), layout);
}

absl::StatusOr<PointCloud> DecodeFloatPoints(const v1::Points& message) {
  const auto& xyz = message.xyz();
  if (xyz.size() % 3 != 0) {
    return MakeError(reason::kBadLayout, "the size of xyz must be a multiple of 3, got {}",
                     xyz.size());
  }
  auto cloud =
      DecodeRecords({reinterpret_cast<const char*>(xyz.data()), xyz.size() * sizeof(float)},
                    {.stride = 12, .x = {0}, .y = {4}, .z = {8}, .big_endian = kBigEndian});
  if (cloud.ok()) cloud->intensity.assign(message.intensity().begin(), message.intensity().end());
  return cloud;
}

absl::StatusOr<PointCloud> DecodePoints(const v1::Points& message) {
  if (!message.has_compact())
    return message.has_raw() ? DecodeRawPoints(message) : DecodeFloatPoints(message);
  if (message.has_raw() || !message.xyz().empty())
    return MakeError(reason::kBadLayout, "xyz and raw must be unset if compact is set");
  PointCloud cloud;
  ASSIGN_OR_RETURN(cloud.points, DecodeCompactPoints(message.compact()));
  cloud.intensity.assign(message.intensity().begin(), message.intensity().end());
  return cloud;
}

}  // namespace

void ToMessage(const PointCloud& cloud, v1::Points& message, bool with_intensity,
               PointEncoding encoding) {
  if (v1::CompactPoints compact;
      encoding == PointEncoding::kCompact && EncodeCompactPoints(cloud.points, compact)) {
    *message.mutable_compact() = std::move(compact);
  } else if (cloud.single_precision) {
    message.mutable_xyz()->Reserve(static_cast<int>(3 * cloud.size()));
    for (const Vec3& p : cloud.points) {
      for (const double value : {p.x, p.y, p.z})
        message.mutable_xyz()->AddAlreadyReserved(static_cast<float>(value));
    }
  } else if (!cloud.points.empty()) {
    EncodeRawPoints(cloud, *message.mutable_raw(), with_intensity && !cloud.intensity.empty());
  }
  if (with_intensity && !message.has_raw())
    message.mutable_intensity()->Add(cloud.intensity.begin(), cloud.intensity.end());
  if (cloud.origin != Vec3{}) ToMessage(cloud.origin, *message.mutable_origin());
  if (cloud.pose) ToMessage(*cloud.pose, *message.mutable_pose());
}

absl::StatusOr<PointCloud> FromMessage(const v1::Points& message) {
  ASSIGN_OR_RETURN(PointCloud cloud, DecodePoints(message));
  cloud.origin = FromMessage(message.origin());
  if (message.has_pose()) cloud.pose = FromMessage(message.pose());
  return cloud;
}

size_t GetPointCount(const v1::Points& message) {
  // A byte of `widths` describes 16 values, or 4 points.
  if (message.has_compact())
    return std::min<size_t>(message.compact().count(), 4 * message.compact().widths().size());
  const v1::RawPoints& raw = message.raw();
  return message.xyz_size() / 3 + CountRecords(raw.data().size(), {.stride = raw.stride(),
                                                                   .row_stride = raw.row_stride(),
                                                                   .row_width = raw.row_width()});
}

}  // namespace anyview
