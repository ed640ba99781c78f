#include "core/io/recording/ros_messages.h"

#include <absl/strings/str_replace.h>

#include <array>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/cloud/records.h"
#include "core/io/cloud/formats/columns.h"
#include "core/io/recording/byte_cursor.h"
#include "core/io/recording/message_source.h"
#include "core/io/text.h"
#include "core/recognize/find.h"

namespace anyview {
namespace {

// CDR differs from ROS 1's serialization in its byte order, alignment, strings and header.
class RosCursor : public ByteCursor {
 public:
  static absl::StatusOr<RosCursor> Create(std::string_view bytes, std::string_view encoding) {
    if (encoding == "ros1") return RosCursor(ByteCursor(bytes), /*is_ros1=*/true);
    if (encoding != "cdr") {
      return InvalidArgumentError("the message encoding must be cdr or ros1, got '{}'",
                                  MakeExcerpt(encoding));
    }
    ByteCursor encapsulation(bytes, std::endian::big);
    const auto identifier = encapsulation.ReadNumber<uint16_t>();
    encapsulation.ReadNumber<uint16_t>();  // options
    if (!encapsulation.ok() || identifier > 1) {
      return InvalidArgumentError(
          "expected plain CDR, whose representation identifier is 0 or 1, got {} in {} bytes",
          identifier, bytes.size());
    }
    const std::endian byte_order = identifier == 1 ? std::endian::little : std::endian::big;
    return RosCursor(ByteCursor(bytes.substr(encapsulation.offset()), byte_order, sizeof(double)),
                     /*is_ros1=*/false);
  }

  // Reads a string, and keeps at most kMaxRosNameLength bytes.
  std::string ReadName() {
    const std::string_view text = ReadSizedBytes();
    return std::string(
        NormalizeRosName(text.substr(0, std::min(text.find('\0'), kMaxRosNameLength))));
  }

  RosHeader ReadHeader() {
    if (is_ros1_) ReadNumber<uint32_t>();  // seq
    const auto bits = ReadNumber<uint32_t>();
    const int64_t seconds = is_ros1_ ? int64_t{bits} : int64_t{static_cast<int32_t>(bits)};
    return {.stamp = static_cast<double>(seconds) + ReadNumber<uint32_t>() / 1e9,
            .frame = ReadName()};
  }

  // Reads a geometry_msgs/Pose or Transform.
  Pose ReadPose() {
    std::array<double, 7> n{};
    for (double& number : n) number = ReadNumber<double>();
    return {{n[0], n[1], n[2]}, {n[3], n[4], n[5], n[6]}};
  }

 private:
  RosCursor(ByteCursor cursor, bool is_ros1) : ByteCursor(cursor), is_ros1_(is_ros1) {}

  bool is_ros1_;
};

struct PointFields {
  std::vector<std::string> names;
  std::vector<uint32_t> offsets;
  std::vector<uint8_t> datatypes;
};

absl::StatusOr<PointFields> ReadPointFields(RosCursor& cursor) {
  constexpr uint32_t kMaxFieldCount = 4096;
  const auto field_count = cursor.ReadNumber<uint32_t>();
  if (field_count > kMaxFieldCount)
    return MakeError(reason::kTooLarge, "{} fields exceed {}", field_count, kMaxFieldCount);
  PointFields fields;
  while (cursor.ok() && fields.names.size() < field_count) {
    fields.names.push_back(cursor.ReadName());
    fields.offsets.push_back(cursor.ReadNumber<uint32_t>());
    fields.datatypes.push_back(cursor.ReadNumber<uint8_t>());
    cursor.ReadNumber<uint32_t>();  // count
  }
  return fields;
}

absl::StatusOr<RecordLayout> MakePointLayout(const PointFields& fields,
                                             std::span<const std::string> explicit_names,
                                             size_t point_step, bool big_endian) {
  // Indexed by PointField.datatype minus 1.
  constexpr std::array kTypes = {ScalarType::kInt8,    ScalarType::kUint8,  ScalarType::kInt16,
                                 ScalarType::kUint16,  ScalarType::kInt32,  ScalarType::kUint32,
                                 ScalarType::kFloat32, ScalarType::kFloat64};
  ASSIGN_OR_RETURN(const Columns columns, SelectColumnsByName(fields.names, explicit_names));
  std::vector<Field> typed_fields(fields.names.size());
  const auto& [x, y, z] = columns.xyz;
  for (const size_t i : {x, y, z, columns.intensity.value_or(x)}) {
    const size_t datatype = fields.datatypes[i];
    if (datatype < 1 || datatype > kTypes.size()) {
      return MakeError(reason::kBadLayout, "the datatype of field {} must be from 1 to {}, got {}",
                       MakeExcerpt(fields.names[i]), kTypes.size(), datatype);
    }
    typed_fields[i] = {fields.offsets[i], kTypes[datatype - 1]};
  }
  return MakeRecordLayout(typed_fields, columns, point_step, big_endian);
}

absl::Status MakeShortMessageError(std::string_view bytes) {
  return InvalidArgumentError("the message of {} bytes ends before its last field", bytes.size());
}

}  // namespace

MessageKind GetMessageKind(std::string_view type) {
  const std::string name = absl::StrReplaceAll(std::string(type), {{"/msg/", "/"}});
  if (name == "sensor_msgs/PointCloud2") return MessageKind::kPointCloud2;
  if (name == "tf2_msgs/TFMessage" || name == "tf/tfMessage") return MessageKind::kTransforms;
  if (name == "nav_msgs/Odometry") return MessageKind::kOdometry;
  if (name == "geometry_msgs/PoseStamped" || name == "geometry_msgs/PoseWithCovarianceStamped")
    return MessageKind::kStampedPose;
  return MessageKind::kOther;
}

std::string_view NormalizeRosName(std::string_view name) {
  return name.substr(name.starts_with('/') ? 1 : 0);
}

absl::StatusOr<CloudMessage> DecodePointCloud2(std::string_view bytes, std::string_view encoding,
                                               std::span<const std::string> columns) {
  ASSIGN_OR_RETURN(RosCursor cursor, RosCursor::Create(bytes, encoding));
  CloudMessage message{.header = cursor.ReadHeader()};
  const uint64_t height = cursor.ReadNumber<uint32_t>();
  const uint64_t width = cursor.ReadNumber<uint32_t>();
  ASSIGN_OR_RETURN(const PointFields fields, ReadPointFields(cursor));
  const bool big_endian = cursor.ReadNumber<uint8_t>() != 0;
  const uint64_t point_step = cursor.ReadNumber<uint32_t>();
  const uint64_t row_step = cursor.ReadNumber<uint32_t>();
  const std::string_view data = cursor.ReadSizedBytes();
  if (!cursor.ok()) return MakeShortMessageError(bytes);
  if (height * width == 0) return message;
  if (height * width > kMaxSweepPointCount) {
    return MakeError(reason::kTooLarge, "height ({}) times width ({}) exceeds {} points", height,
                     width, kMaxSweepPointCount);
  }
  ASSIGN_OR_RETURN(RecordLayout layout, MakePointLayout(fields, columns, point_step, big_endian));
  // Some drivers leave row_step at 0, or set it to the size of the whole cloud.
  uint64_t size = height * width * point_step;
  if (row_step > width * point_step && height * row_step <= data.size()) {
    layout.row_stride = row_step;
    layout.row_width = width;
    size = height * row_step;
  } else if (data.size() < size || (row_step > width * point_step && data.size() != size)) {
    return MakeError(reason::kBadLayout,
                     "data has {} bytes, which does not match height {}, width {}, point_step {} "
                     "and row_step {}",
                     data.size(), height, width, point_step, row_step);
  }
  ASSIGN_OR_RETURN(message.cloud, DecodeRecords(data.substr(0, size), layout));
  return message;
}

absl::StatusOr<std::vector<TransformMessage>> DecodeTransforms(std::string_view bytes,
                                                               std::string_view encoding,
                                                               MessageKind kind) {
  ASSIGN_OR_RETURN(RosCursor cursor, RosCursor::Create(bytes, encoding));
  const uint32_t count = kind == MessageKind::kTransforms ? cursor.ReadNumber<uint32_t>() : 1;
  std::vector<TransformMessage> transforms;
  while (cursor.ok() && transforms.size() < count) {
    transforms.push_back({.header = cursor.ReadHeader(),
                          .child_frame = kind == MessageKind::kStampedPose ? "" : cursor.ReadName(),
                          .pose = cursor.ReadPose()});
  }
  if (!cursor.ok()) return MakeShortMessageError(bytes);
  return transforms;
}

}  // namespace anyview
