#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

// Each record is float32 x, y and z, followed by encode_fields(index, intensity).
template <typename Encoder>
std::string EncodeBinScan(Encoder encode_fields) {
  return EncodeScan([&](int i, const Vec3& p, float intensity) {
    return PackBytes(static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)) +
           encode_fields(i, intensity);
  });
}

const std::vector<std::string> xyz_intensity = {"x", "y", "z", "intensity"};

TEST(BinTest, InfersKittiAndNuScenesLayouts) {
  ExpectScan(ParseSampleCloud("a.bin", EncodeBinScan([](int, float v) { return PackBytes(v); })),
             true);
  ExpectScan(ParseSampleCloud("a.bin", EncodeBinScan([](int i, float v) {
                                return PackBytes(v, static_cast<float>(i % 32));
                              })),
             true);
}

TEST(BinTest, FifthFieldMayBeAnIntegerOrATimestamp) {
  ExpectScan(
      ParseSampleCloud("a.bin", EncodeBinScan([](int i, float v) { return PackBytes(v, i % 32); })),
      true);
  ExpectScan(
      ParseSampleCloud("a.bin", EncodeBinScan([](int, float v) { return PackBytes(v, 1.7e9F); })),
      true);
  ExpectScan(
      ParseSampleCloud("a.bin", EncodeBinScan([](int, float v) { return PackBytes(v, 1.7e18F); })),
      true);
}

TEST(BinTest, TimestampInTheFourthFieldIsNotIntensity) {
  ExpectScan(ParseSampleCloud("a.bin", EncodeBinScan([](int, float) { return PackBytes(1.7e9F); })),
             false);
}

TEST(BinTest, IntegerFourthFieldIsIntensityOnlyIfNamed) {
  const std::string bytes =
      EncodeBinScan([](int, float v) { return PackBytes(static_cast<int>(v)); });
  ExpectScan(ParseSampleCloud("a.bin", bytes), false);
  ExpectScan(ParseSampleCloud("a.bin", bytes, {.columns = xyz_intensity}), true);
  const std::string packed = EncodeBinScan([](int i, float) { return PackBytes(0x20000 + i); });
  EXPECT_THAT(ParseSample("a.bin", packed, {.columns = xyz_intensity}),
              FailsWithReason(reason::kUnknownColumns));
}

TEST(BinTest, ReportsTheSizeOfOtherRecords) {
  const std::string with_ring =
      EncodeBinScan([](int i, float v) { return PackBytes(v, static_cast<uint16_t>(i % 16)); });
  const std::string with_time =
      EncodeBinScan([](int i, float v) { return PackBytes(v, 1700000256.0 + i * 1e-5); });
  const std::string ouster = EncodeBinScan([](int i, float v) {
    return PackBytes(v, i * 6000, uint16_t{5}, static_cast<uint8_t>(i % 64), uint16_t{90}, 7322);
  });
  for (const std::string& bytes : {with_ring, with_time, ouster}) {
    const size_t stride = bytes.size() / kScanPointCount;
    const absl::StatusOr<Shape> shape = ParseSample("a.bin", bytes);
    EXPECT_THAT(shape, FailsWithReason(reason::kUnknownStride));
    EXPECT_THAT(shape, FailsWithMessage(fmt::format("records of {} bytes", stride)));
    ExpectScan(ParseSampleCloud("a.bin", bytes, {.columns = xyz_intensity}), true);
    ExpectScan(ParseSampleCloud("a.bin", bytes, {.stride = stride}), stride < 24);
  }
}

TEST(BinTest, RejectsFloat64) {
  const std::string bytes =
      EncodeScan([](int, const Vec3& p, float) { return PackBytes(p * (1.0 / 3)); });
  EXPECT_THAT(ParseSample("a.bin", bytes), FailsWithMessage("not float32"));
}

}  // namespace
}  // namespace anyview
