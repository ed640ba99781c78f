#pragma once

#include "core/io/cloud/shape_file.h"
#include "tests/support/reader_test_support.h"

namespace anyview {

using testing::ElementsAre;
using testing::IsEmpty;

// Parses `bytes` as the file `name`, and converts it to metres with z up.
inline absl::StatusOr<Shape> ParseSample(const std::filesystem::path& name, std::string_view bytes,
                                         const ReadOptions& options = {}) {
  absl::StatusOr<ShapeFile> file = ParseShapeFile(bytes, name, options);
  if (!file.ok()) return file.status();
  return ApplyReadOptions(*std::move(file), options);
}

// Throws, and so fails the test, if the file is rejected.
inline PointCloud ParseSampleCloud(const std::filesystem::path& name, std::string_view bytes,
                                   const ReadOptions& options = {}) {
  return ParseSample(name, bytes, options).value().cloud;
}

// A point of a synthetic scan, exact in float32.
inline Vec3 MakeScanPoint(int index) {
  return {20 + index % 64 / 8.0, -9 + index * 7 % 11 / 4.0, -1.5 + index * 5 % 13 / 8.0};
}

inline float MakeScanIntensity(int index) { return static_cast<float>(1 + index * 37 % 200); }

inline constexpr int kScanPointCount = 240;

// Concatenates encode(index, point, intensity) for each point of the scan.
template <typename Encoder>
std::string EncodeScan(Encoder encode) {
  std::string bytes;
  for (int i = 0; i < kScanPointCount; ++i)
    bytes += encode(i, MakeScanPoint(i), MakeScanIntensity(i));
  return bytes;
}

inline void ExpectScan(const PointCloud& cloud, bool has_intensity) {
  PointCloud expected;
  for (int i = 0; i < kScanPointCount; ++i) {
    expected.points.push_back(MakeScanPoint(i));
    if (has_intensity) expected.intensity.push_back(MakeScanIntensity(i));
  }
  EXPECT_EQ(cloud.points, expected.points);
  EXPECT_EQ(cloud.intensity, expected.intensity);
}

}  // namespace anyview
