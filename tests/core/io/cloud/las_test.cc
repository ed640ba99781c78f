#include "core/io/cloud/formats/crs_units.h"
#include "tests/core/io/cloud/parse_sample.h"

namespace anyview {
namespace {

std::string EncodeVlr(uint16_t record_id, const std::string& payload) {
  return std::string("\0\0LASF_Projection\0", 18) +
         PackBytes(record_id, static_cast<uint16_t>(payload.size())) + std::string(32, 0) + payload;
}

std::string EncodeGeoKeys(const std::vector<std::pair<uint16_t, uint16_t>>& keys) {
  std::string payload =
      PackBytes(uint16_t{1}, uint16_t{1}, uint16_t{0}, static_cast<uint16_t>(keys.size()));
  for (const auto& [id, value] : keys) payload += PackBytes(id, uint16_t{0}, uint16_t{1}, value);
  return EncodeVlr(34735, payload);
}

// Each point is at (1, 1, 1), and has one of `flag_bytes` as its byte 15.
std::string EncodeLas(uint8_t minor_version, const std::vector<std::string>& vlrs = {},
                      const std::vector<uint8_t>& flag_bytes = {0}) {
  const bool is_extended = minor_version >= 4;
  const uint16_t stride = is_extended ? 30 : 20;
  std::string bytes(minor_version == 4 ? 375 : is_extended ? 393 : 227, 0);
  const auto header_size = static_cast<uint16_t>(bytes.size());
  for (const std::string& vlr : vlrs) bytes += vlr;
  const auto write = [&](size_t offset, const std::string& value) {
    bytes.replace(offset, value.size(), value);
  };
  write(0, "LASF");
  write(24, PackBytes(uint8_t{1}, minor_version));
  write(94, PackBytes(header_size, static_cast<uint32_t>(bytes.size()),
                      static_cast<uint32_t>(vlrs.size()), static_cast<uint8_t>(is_extended ? 6 : 0),
                      stride));
  write(is_extended ? 247 : 107, PackBytes(static_cast<uint32_t>(flag_bytes.size())));
  write(131, PackBytes(0.25, 0.25, 0.25));
  for (const uint8_t flags : flag_bytes)
    bytes += PackBytes(4, 4, 4, uint16_t{7}, uint8_t{0}, flags) + std::string(stride - 16, 0);
  return bytes;
}

void ExpectLasUnits(const std::vector<std::string>& vlrs, double horizontal, double vertical) {
  const Vec3 p = ParseSampleCloud("a.las", EncodeLas(2, vlrs)).points.at(0);
  EXPECT_NEAR(p.x, horizontal, 1e-12);
  EXPECT_NEAR(p.y, horizontal, 1e-12);
  EXPECT_NEAR(p.z, vertical, 1e-12);
}

void ExpectWktUnits(const std::string& wkt, double horizontal, double vertical) {
  SCOPED_TRACE(wkt);
  ExpectLasUnits({EncodeVlr(2112, wkt + '\0')}, horizontal, vertical);
}

constexpr double kFoot = kMetersPerFoot;
constexpr double kUsFoot = kMetersPerUsSurveyFoot;

TEST(LasTest, ReadsVersionsUpTo15) {
  for (uint8_t minor_version = 0; minor_version <= 5; ++minor_version) {
    const PointCloud cloud = ParseSampleCloud("a.las", EncodeLas(minor_version));
    EXPECT_THAT(cloud.points, ElementsAre(Vec3{1, 1, 1}));
    EXPECT_THAT(cloud.intensity, ElementsAre(7));
  }
  EXPECT_THAT(ParseSample("a.las", EncodeLas(6)), FailsWithMessage("LAS 1.6 is not supported"));
  EXPECT_THAT(ParseSample("a.las", EncodeLas(2).substr(0, 240)),
              FailsWithMessage("expected 1 points, found 0"));
}

TEST(LasTest, WithheldPointsAreNoReturns) {
  const auto list_returns = [](uint8_t minor_version) {
    std::vector<bool> is_return;
    for (const Vec3& p :
         ParseSampleCloud("a.las", EncodeLas(minor_version, {}, {0x80, 0x04, 0x7b})).points)
      is_return.push_back(IsReturn(p));
    return is_return;
  };
  EXPECT_THAT(list_returns(0), ElementsAre(true, true, true));
  EXPECT_THAT(list_returns(2), ElementsAre(false, true, true));
  EXPECT_THAT(list_returns(4), ElementsAre(true, false, true));
}

TEST(LasTest, LooksUpEpsgCodes) {
  ExpectLasUnits({EncodeGeoKeys({{3072, 2263}})}, kUsFoot, kUsFoot);
  ExpectLasUnits({EncodeGeoKeys({{3072, 2992}})}, kFoot, kFoot);
  ExpectLasUnits({EncodeGeoKeys({{3072, 32633}})}, 1, 1);
  ExpectLasUnits({EncodeGeoKeys({{3072, 32767}})}, 1, 1);
  ExpectLasUnits({EncodeGeoKeys({{3072, 26910}, {4096, 6360}})}, 1, kUsFoot);
  ExpectLasUnits({EncodeGeoKeys({{3072, 2263}, {4096, 5703}})}, kUsFoot, 1);
  ExpectLasUnits({EncodeGeoKeys({{3072, 8767}})}, kUsFoot, kUsFoot);
  ExpectWktUnits("EPSG:2263+5703", kUsFoot, 1);
  ExpectWktUnits(R"(PROJCS["p",AUTHORITY["EPSG","2263"]])", kUsFoot, kUsFoot);
}

TEST(LasTest, UnitKeysOverrideEpsgCodes) {
  ExpectLasUnits({EncodeGeoKeys({{3072, 26910}, {3076, 9002}, {4096, 5703}, {4099, 9003}})}, kFoot,
                 kUsFoot);
  ExpectLasUnits({EncodeGeoKeys({{3076, 32767}, {3077, 1}}), EncodeVlr(34736, PackBytes(9.0, 0.5))},
                 0.5, 0.5);
}

TEST(LasTest, VerticalUnitAloneIsAmbiguous) {
  for (const std::string& vlr :
       {EncodeGeoKeys({{4099, 9002}}), EncodeVlr(2112, R"(VERT_CS["v",UNIT["foot",0.3048]])")}) {
    EXPECT_THAT(ParseSample("a.las", EncodeLas(2, {vlr})), FailsWithReason(reason::kUnknownUnit));
    EXPECT_EQ(ParseSampleCloud("a.las", EncodeLas(2, {vlr}), {.unit = 2}).points.at(0).x, 2);
  }
  ExpectLasUnits({EncodeGeoKeys({{4099, 9001}})}, 1, 1);
  ExpectLasUnits({EncodeGeoKeys({{1024, 2}, {4099, 9002}})}, 1, kFoot);
}

TEST(LasTest, ParsesWktDialects) {
  ExpectWktUnits(R"(LOCAL_CS["site",LOCAL_DATUM["d",0],UNIT["US survey foot",0.3048006]])", kUsFoot,
                 kUsFoot);
  ExpectWktUnits(
      R"(PROJCS["p",GEOGCS["g",UNIT["Degree",0.017]],UNIT["Foot_US",1.0]],VERTCS["v",UNIT["Meter",1]])",
      kUsFoot, 1);
  ExpectWktUnits(R"(PROJCS["a [b], c",UNIT["metre",1],VERTCS["v",UNIT["foot",1.0]]])", 1, kFoot);
  ExpectWktUnits(
      R"(BOUNDCRS[SOURCECRS[PROJCRS["p",BASEGEOGCRS["g",ELLIPSOID["e",1,2,LENGTHUNIT["metre",1]]],
                    CS[Cartesian,2],AXIS["x",east,LENGTHUNIT["foot",0.3048]],AXIS["y",north]]],
                    TARGETCRS[GEOGCRS["g",AXIS["a"],AXIS["b"],AXIS["h",up,LENGTHUNIT["metre",1]]]]])",
      kFoot, kFoot);
  ExpectWktUnits(R"(engcrs("e", cs(Cartesian, 3), lengthunit("millimetre", 0.001)))", 0.001, 0.001);
  ExpectWktUnits(R"(GEOGCS["g",UNIT["degree",0.017]])", 1, 1);
  ExpectWktUnits(std::string(10000, '['), 1, 1);
}

}  // namespace
}  // namespace anyview
