#include <zlib.h>

#include "core/io/cloud/gzip.h"
#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

// Encodes `content` as one stored deflate block.
std::string EncodeGzip(const std::string& content) {
  const auto size = static_cast<uint16_t>(content.size());
  const auto checksum =
      static_cast<uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(content.data()), size));
  return "\x1f\x8b\x08" + std::string(7, 0) +
         PackBytes(uint8_t{1}, size, static_cast<uint16_t>(~size)) + content +
         PackBytes(checksum, uint32_t{size});
}

TEST(GzipTest, DetectsTheFormatOfTheContent) {
  const std::string record = PackBytes(1.F, 2.F, 3.F, 0.F);
  for (const auto& [name, bytes] :
       {std::pair{"a.BIN.GZ", EncodeGzip(record)},
        {"a.bin", EncodeGzip(record)},
        {"-", EncodeGzip("OFF\n1 0 0\n1 2 3\n")},
        {"members.csv.gz", EncodeGzip("1,2") + EncodeGzip(",3\n") + std::string(9, 0)},
        {"uncompressed.obj.gz", "v 1 2 3\n"}})
    EXPECT_THAT(ParseSampleCloud(name, bytes).points, ElementsAre(Vec3{1, 2, 3})) << name;
  EXPECT_TRUE(HasShapeExtension("a.pcd.gz"));
  EXPECT_FALSE(HasShapeExtension("a.tar.gz"));
}

TEST(GzipTest, RejectsTruncatedCorruptAndOversizedStreams) {
  std::string bytes = EncodeGzip("1,2,3\n");
  EXPECT_TRUE(DecompressGzip(bytes, 6).ok());
  EXPECT_THAT(DecompressGzip(bytes, 5), FailsWithReason(reason::kTooLarge));
  EXPECT_THAT(ParseSample("a.csv.gz", bytes.substr(0, bytes.size() - 1)),
              FailsWithMessage("truncated"));
  bytes[15] = '7';
  EXPECT_THAT(ParseSample("a.csv.gz", bytes), FailsWithMessage("corrupt"));
}

TEST(GzipTest, BinFileMayStartWithTheMagicNumber) {
  EXPECT_EQ(ParseSampleCloud("a.bin", "\x1f\x8b\x08\x41" + PackBytes(2.F, 3.F, 0.F)).points.at(0).y,
            2);
}

TEST(ShapeFileTest, NamesUnsupportedFormats) {
  EXPECT_THAT(ParseSample("a.csv.zst", "\x28\xb5\x2f\xfd"), FailsWithMessage("extract the file"));
  EXPECT_THAT(ParseSample("a.xlsx", "PK\x03\x04"), FailsWithMessage("save the sheet as CSV"));
  EXPECT_THAT(ParseSample("a", {"ANYVIEW\0", 8}), FailsWithReason(reason::kUnexpectedModelFile));
}

TEST(ShapeFileTest, OptionsOverrideDeclaredUnits) {
  EXPECT_THAT(ParseSampleCloud("a.csv", "x (mm),y (mm),z (mm)\n1,2,3\n",
                               {.unit = 2, .up = ParseUpAxis("y").value()})
                  .points,
              ElementsAre(Vec3{2, -6, 4}));
}

TEST(ReadOptionsTest, ParsesAndValidatesValues) {
  EXPECT_EQ(ParseUnit("Feet").value(), 0.3048);
  EXPECT_EQ(ParsePose("1,2,3,0,0,1,0").value(), (Pose{{1, 2, 3}, {0, 0, 1, 0}}));
  EXPECT_EQ(ParseRegion("0,0,1,2").value().max, (Vec3{1, 2, kInfinity}));
  EXPECT_THAT(ParseUnit("0"), FailsWithMessage("not a unit"));
  EXPECT_THAT(ParseColumns("x,x,z"), FailsWithMessage("once each"));
  EXPECT_THAT(ParsePose("1,2,3,0,0,0,0"), FailsWithReason(reason::kBadPose));
}

}  // namespace
}  // namespace anyview
