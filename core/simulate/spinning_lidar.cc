#include "core/simulate/spinning_lidar.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace anyview {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr float kNoHit = std::numeric_limits<float>::infinity();

// A vertex in the sensor frame.
struct ProjectedVertex {
  Vec3 position;
  double azimuth;  // In [0, 2π], with 0 behind the sensor.
  double ground_range;
};

// A Z-buffer over (column, beam). Ray directions have unit length in the sensor's xy plane.
class RayGrid {
 public:
  explicit RayGrid(const SpinningLidar& lidar)
      : column_count_(std::lround(360 / lidar.angular_step)), columns_(column_count_) {
    const double spacing = (lidar.highest_beam - lidar.lowest_beam) / std::max(1, lidar.beams - 1);
    for (int beam = 0; beam < lidar.beams; ++beam) {
      slopes_.push_back(std::tan(Radians(lidar.lowest_beam + beam * spacing)));
    }
  }

  void RasterizeTriangle(const ProjectedVertex& a, const ProjectedVertex& b,
                         const ProjectedVertex& c) {
    std::array azimuths{a.azimuth, b.azimuth, c.azimuth};
    if (std::ranges::max(azimuths) - std::ranges::min(azimuths) > kPi) {
      for (double& azimuth : azimuths) azimuth += azimuth < kPi ? 2 * kPi : 0;
    }
    auto [min_azimuth, max_azimuth] = std::ranges::minmax(azimuths);
    double min_range = std::min({a.ground_range, b.ground_range, c.ground_range});
    if (max_azimuth - min_azimuth >= kPi) {  // The triangle crosses the sensor's z axis.
      min_azimuth = min_range = 0;
      max_azimuth = 2 * kPi;
    }
    const auto first_column = static_cast<int64_t>(std::ceil(min_azimuth / azimuth_step()));
    const auto last_column = static_cast<int64_t>(max_azimuth / azimuth_step());
    if (first_column > last_column) return;

    min_range = std::max(1e-9, min_range * std::cos((max_azimuth - min_azimuth) / 2));
    const double max_range = std::max({a.ground_range, b.ground_range, c.ground_range, 1e-9});
    const auto [low, high] = std::minmax({a.position.z, b.position.z, c.position.z});
    const size_t first_beam =
        std::ranges::lower_bound(slopes_, low / (low < 0 ? min_range : max_range)) -
        slopes_.begin();
    const size_t end_beam =
        std::ranges::upper_bound(slopes_, high / (high > 0 ? min_range : max_range)) -
        slopes_.begin();
    if (first_beam >= end_beam) return;

    // A ray intersects the triangle if it is on the inner side of the three planes through the
    // origin and an edge.
    const std::array edge_normals{Cross(a.position, b.position), Cross(b.position, c.position),
                                  Cross(c.position, a.position)};
    const double volume = Dot(edge_normals[0], c.position);
    for (int64_t column = first_column; column <= last_column; ++column) {
      Column& hits = GetOrCreateColumn(column % column_count_);
      for (size_t beam = first_beam; beam < end_beam; ++beam) {
        const Vec3 ray{hits.x, hits.y, slopes_[beam]};
        const std::array sides{Dot(edge_normals[0], ray), Dot(edge_normals[1], ray),
                               Dot(edge_normals[2], ray)};
        if (sides[0] * volume < 0 || sides[1] * volume < 0 || sides[2] * volume < 0) continue;
        const auto range = static_cast<float>(volume / (sides[0] + sides[1] + sides[2]));
        if (range > 0) hits.ranges[beam] = std::min(hits.ranges[beam], range);
      }
    }
  }

  std::vector<Vec3> CollectReturns() const {
    std::vector<Vec3> points;
    for (const Column& column : columns_) {
      for (size_t beam = 0; beam < column.ranges.size(); ++beam) {
        if (column.ranges[beam] == kNoHit) continue;
        points.push_back(Vec3{column.x, column.y, slopes_[beam]} * column.ranges[beam]);
      }
    }
    return points;
  }

 private:
  struct Column {
    double x = 0;
    double y = 0;
    std::vector<float> ranges;  // Allocated on first use.
  };

  double azimuth_step() const { return 2 * kPi / static_cast<double>(column_count_); }

  Column& GetOrCreateColumn(int64_t index) {
    Column& column = columns_[index];
    if (column.ranges.empty()) {
      const double azimuth = static_cast<double>(index) * azimuth_step();
      column = {-std::cos(azimuth), -std::sin(azimuth), std::vector<float>(slopes_.size(), kNoHit)};
    }
    return column;
  }

  int64_t column_count_;
  std::vector<double> slopes_;
  std::vector<Column> columns_;
};

}  // namespace

std::vector<Vec3> CastSweepRays(const Mesh& mesh, const SpinningLidar& lidar, const Pose& pose) {
  const Rotation rotation(pose.orientation);
  std::vector<ProjectedVertex> vertices;
  vertices.reserve(mesh.vertices.size());
  for (const Vec3& vertex : mesh.vertices) {
    const Vec3 p = rotation.ApplyInverse(vertex - pose.position);
    vertices.push_back({p, std::atan2(p.y, p.x) + kPi, std::sqrt(p.x * p.x + p.y * p.y)});
  }
  RayGrid grid(lidar);
  for (const auto& [a, b, c] : mesh.triangles)
    grid.RasterizeTriangle(vertices[a], vertices[b], vertices[c]);
  std::vector<Vec3> points = grid.CollectReturns();
  for (Vec3& p : points) p = rotation(p) + pose.position;
  return points;
}

}  // namespace anyview
