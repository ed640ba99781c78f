#include "wire/conversions.h"

#include <gmock/gmock.h>

#include <array>

#include "core/base/errors.h"
#include "wire/grpc_status.h"
#include "wire/scene_conversions.h"

namespace anyview {
namespace {

using ::testing::HasSubstr;

// Point i is (i, -i, 0.5) with intensity 2 * i. Each row ends in `padding` bytes of 0x7f.
v1::Points MakePaddedRows(uint32_t row_count, uint32_t row_width, uint32_t padding) {
  v1::Points message;
  v1::RawPoints& raw = *message.mutable_raw();
  uint32_t offset = 0;
  for (v1::Field* field :
       {raw.mutable_x(), raw.mutable_y(), raw.mutable_z(), raw.mutable_intensity()}) {
    field->set_offset(std::exchange(offset, offset + 4));
    field->set_type(v1::FIELD_TYPE_FLOAT32);
  }
  raw.set_stride(16);
  raw.set_row_width(row_width);
  raw.set_row_stride(16 * row_width + padding);
  for (uint32_t i = 0; i < row_count * row_width; ++i) {
    const auto value = static_cast<float>(i);
    const std::array record = {value, -value, 0.5F, 2 * value};
    raw.mutable_data()->append(reinterpret_cast<const char*>(record.data()), sizeof(record));
    if ((i + 1) % row_width == 0) raw.mutable_data()->append(padding, '\x7f');
  }
  return message;
}

TEST(RawPointsTest, SkipsRowPadding) {
  for (const uint32_t row_width : {1, 7, 512, 1300}) {
    for (const uint32_t padding : {0, 3, 16, 40}) {
      const v1::Points message = MakePaddedRows(4, row_width, padding);
      PointCloud expected;
      for (uint32_t i = 0; i < 4 * row_width; ++i) {
        expected.points.push_back({1.0 * i, -1.0 * i, 0.5});
        expected.intensity.push_back(static_cast<float>(2 * i));
      }
      const PointCloud cloud = FromMessage(message).value();
      EXPECT_EQ(cloud.points, expected.points) << row_width << " " << padding;
      EXPECT_EQ(cloud.intensity, expected.intensity);
      EXPECT_EQ(GetPointCount(message), expected.size());
    }
  }
}

TEST(RawPointsTest, IgnoresRowWidthWithoutRowStride) {
  v1::Points message = MakePaddedRows(3, 5, 0);
  message.mutable_raw()->clear_row_stride();
  message.mutable_raw()->set_row_width(4);
  EXPECT_EQ(FromMessage(message).value().size(), 15);
}

TEST(RawPointsTest, RejectsRowWidthOutsideRowStride) {
  for (const uint32_t row_width : {0U, 6U, 0xffffffffU}) {
    v1::Points message = MakePaddedRows(3, 5, 8);
    message.mutable_raw()->set_row_width(row_width);
    const absl::Status status = FromMessage(message).status();
    EXPECT_EQ(GetReason(status), "BAD_LAYOUT");
    EXPECT_THAT(GetMessage(status), HasSubstr("row_width"));
    EXPECT_EQ(GetPointCount(message), 0);
  }
}

TEST(RawPointsTest, RejectsIncompleteRow) {
  v1::Points message = MakePaddedRows(3, 5, 16);
  message.mutable_raw()->mutable_data()->append(16, '\0');
  const absl::Status status = FromMessage(message).status();
  EXPECT_EQ(GetReason(status), "BAD_LAYOUT");
  EXPECT_THAT(GetMessage(status), HasSubstr("multiple of row_stride"));
}

TEST(PointsTest, RoundTripsDoublePrecision) {
  const PointCloud cloud{.points = {{4e5 + 0.001, 5e6, 1}, {1, 2, 3}}, .intensity = {7, 8}};
  v1::Points message;
  ToMessage(cloud, message);
  const PointCloud decoded = FromMessage(message).value();
  EXPECT_EQ(decoded.points, cloud.points);
  EXPECT_EQ(decoded.intensity, cloud.intensity);
}

TEST(GrpcStatusTest, RoundTripsReason) {
  const absl::Status status = MakeError(reason::kUnknownModel, "SERVER: is not a model");
  EXPECT_EQ(FromGrpc(ToGrpc(status)), status);
}

TEST(GrpcStatusTest, DoesNotParseGrpcPrefixAsReason) {
  for (const std::string prefix : {"SERVER: ", "CLIENT: "}) {
    const std::string message = prefix + "Received message larger than max (9 vs. 4)";
    EXPECT_EQ(FromGrpc({grpc::StatusCode::RESOURCE_EXHAUSTED, message}),
              absl::ResourceExhaustedError(message));
  }
}

TEST(FindingsConversionTest, KeepsEstimatedBoxOrSubstitutesForOlderServer) {
  const Cluster cluster{{3, 5}, {{1, 2, 3}, {2, 1, 1}, 0.5}, 0.25, {{2, 2, 3}, {4, 2, 1}, 0}, 0.5F};
  v1::FindObjectsResponse message;
  ToMessage(Findings{{.clusters = {cluster}}, {{.ranking = {{"car", 0.75F}}}}}, message);
  EXPECT_EQ(FromMessage(message).value().scene.clusters.at(0), cluster);

  message.mutable_objects(0)->clear_estimated_box();
  message.mutable_objects(0)->clear_detection_score();
  const Cluster older = FromMessage(message).value().scene.clusters.at(0);
  EXPECT_EQ(older.estimated_box, cluster.box);
  EXPECT_EQ(older.detection_score, 0.75F);
}

}  // namespace
}  // namespace anyview
