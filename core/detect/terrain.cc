#include "core/detect/terrain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "core/kernels/auto_vectorize.h"

namespace anyview {
namespace {

constexpr float kUnset = 1e9F;
constexpr float kMaxTerrainSlope = 0.2F;
// The ground varies by less than this within a tile, kerbs included.
constexpr float kMaxRoughness = 0.3F;
// Anything higher above a tile's lowest point is a canopy or a ceiling.
constexpr float kMinHeadroom = 1.9F;
// The height below which ground filters typically remove points.
constexpr float kRemovedGroundHeight = 0.25F;
constexpr int kMarginTiles = 2;

int FloorToInt(float value) { return static_cast<int>(std::floor(value)); }

// A grid of 1 m tiles, which holds the terrain's height relative to the ground plane.
class TerrainGrid {
 public:
  // Sets each point's `height` to that above `plane`.
  TerrainGrid(const Plane& plane, std::span<LeveledPoint> points) {
    const auto normal_x = static_cast<float>(plane.normal.x);
    const auto normal_y = static_cast<float>(plane.normal.y);
    const auto normal_z = static_cast<float>(plane.normal.z);
    const auto offset = static_cast<float>(plane.offset);
    // Tiles are aligned to the sensor, so that one distant point does not move them all.
    int min_x = std::numeric_limits<int>::max();
    int min_y = min_x;
    int max_x = std::numeric_limits<int>::min();
    int max_y = max_x;
    for (LeveledPoint& p : points) {
      p.height = normal_x * p.x + normal_y * p.y + normal_z * p.z + offset;
      const int x = FloorToInt(p.x);
      const int y = FloorToInt(p.y);
      min_x = std::min(min_x, x);
      min_y = std::min(min_y, y);
      max_x = std::max(max_x, x);
      max_y = std::max(max_y, y);
    }
    min_x_ = min_x - kMarginTiles;
    min_y_ = min_y - kMarginTiles;
    width_ = max_x - min_x_ + kMarginTiles + 2;
    depth_ = max_y - min_y_ + kMarginTiles + 2;
    lowest_.assign(static_cast<size_t>(width_) * depth_, kUnset);
    ForEachPointTile(points, [lowest = lowest_.data()](int index, float height) {
      lowest[index] = std::min(height, lowest[index]);
    });
  }

  void FitGround(std::span<const LeveledPoint> points) {
    const std::vector<uint8_t> is_obstructed = FindObstructedTiles(points);
    std::vector<int> candidates;
    ground_.assign(lowest_.size(), kUnset);
    for (int index = 0; index < std::ssize(lowest_); ++index) {
      if (lowest_[index] == kUnset || !HasLevelNeighbors(index)) continue;
      candidates.push_back(index);
      // Below the plane, an obstructed tile may hold the mirror image of an object on a wet road.
      if (is_obstructed[index] == 0 || lowest_[index] > -kMaxRoughness)
        ground_[index] = lowest_[index];
    }
    ComputeLowerEnvelope(kMaxTerrainSlope);
    std::erase_if(candidates, [&](int index) { return lowest_[index] > ground_[index] + 0.05F; });

    // Beside an obstacle, a flat tile may be the obstacle's only beam, so it does not seed.
    std::vector<float> seed_distances(lowest_.size(), kUnset);
    std::ranges::fill(ground_, 0.0F);
    for (const int index : candidates) {
      const bool is_near_plane = std::abs(lowest_[index]) < kGroundClearance;
      if (is_obstructed[index] != 0 || (!is_near_plane && HasNeighborIn(is_obstructed, index)))
        continue;
      seed_distances[index] = 0;
      ground_[index] = lowest_[index];
    }
    Propagate([&](int to, int from, float distance) {
      const float new_distance = seed_distances[from] + distance;
      const float old_distance = seed_distances[to];
      const float new_ground = ground_[from];
      const float old_ground = ground_[to];
      ground_[to] = new_distance < old_distance ? new_ground : old_ground;
      seed_distances[to] = std::min(old_distance, new_distance);
    });
    // The lowest point of any other tile is ground if it is close to that of the nearest seed.
    for (const int index : candidates) {
      const float distance = std::min(seed_distances[index], 5.0F);
      const float rise = lowest_[index] - ground_[index];
      if (rise < 0.1F + 0.05F * distance && rise > -0.1F - kMaxTerrainSlope * distance)
        ground_[index] = lowest_[index];
    }
  }

  void FitRemovedGround() {
    ground_ = lowest_;
    ComputeLowerEnvelope(0.02F);
    for (float& height : ground_) height -= kRemovedGroundHeight;
  }

  // Makes each point's height relative to the terrain, by bilinear interpolation between tile
  // centres. A tile's lowest point is downhill of its centre, so half of the gradient is added.
  void SubtractGround(std::span<LeveledPoint> points) const {
    std::array<int, kBlockSize> indices{};
    std::array<float, kBlockSize> u{};
    std::array<float, kBlockSize> v{};
    std::array<std::array<float, 4>, kBlockSize> corners{};
    for (size_t first = 0; first < points.size(); first += kBlockSize) {
      const size_t count = std::min(kBlockSize, points.size() - first);
      for (size_t i = 0; i < count; ++i) {
        const float x = points[first + i].x - static_cast<float>(min_x_) - 0.5F;
        const float y = points[first + i].y - static_cast<float>(min_y_) - 0.5F;
        indices[i] = static_cast<int>(y) * width_ + static_cast<int>(x);
        u[i] = x - static_cast<float>(static_cast<int>(x));
        v[i] = y - static_cast<float>(static_cast<int>(y));
      }
      for (size_t i = 0; i < count; ++i) {
        const float* ground = &ground_[indices[i]];
        corners[i] = {ground[0], ground[1], ground[width_], ground[width_ + 1]};
      }
      std::array<float, kBlockSize> heights;
      for (size_t i = 0; i < count; ++i) {
        const float x_gradient = corners[i][1] - corners[i][0];
        const float lower = corners[i][0] + u[i] * x_gradient;
        const float upper = corners[i][2] + u[i] * (corners[i][3] - corners[i][2]);
        heights[i] = lower + v[i] * (upper - lower) +
                     std::min(0.15F, (std::abs(x_gradient) + std::abs(upper - lower)) / 2);
      }
      for (size_t i = 0; i < count; ++i) points[first + i].height -= heights[i];
    }
  }

 private:
  // Points are processed in blocks, so that the arithmetic is vectorized and only the accesses to
  // tiles are scalar.
  static constexpr size_t kBlockSize = 256;
  static constexpr size_t kVisitStride = 32;

  // Calls visit(tile index, height) for each point.
  template <typename Visitor>
  void ForEachPointTile(std::span<const LeveledPoint> points, Visitor visit) const {
    std::array<int, kBlockSize> indices{};
    for (size_t first = 0; first < points.size(); first += kBlockSize) {
      const size_t count = std::min(kBlockSize, points.size() - first);
      for (size_t i = 0; i < count; ++i) {
        const LeveledPoint& p = points[first + i];
        indices[i] = (FloorToInt(p.y) - min_y_) * width_ + FloorToInt(p.x) - min_x_;
      }
      // Consecutive points share a tile, so this order overlaps the updates of different tiles.
      for (size_t start = 0; start < kVisitStride; ++start) {
        for (size_t i = start; i < count; i += kVisitStride)
          visit(indices[i], points[first + i].height);
      }
    }
  }

  std::vector<uint8_t> FindObstructedTiles(std::span<const LeveledPoint> points) const {
    std::vector<uint8_t> is_obstructed(lowest_.size());
    ForEachPointTile(
        points, [flags = is_obstructed.data(), lowest = lowest_.data()](int index, float height) {
          const float rise = height - lowest[index];
          // A mirror image is as far below the plane as its object is above.
          const float headroom = kMinHeadroom + std::max(0.0F, -2 * lowest[index]);
          flags[index] |= static_cast<uint8_t>((rise > kMaxRoughness) & (rise < headroom));
        });
    return is_obstructed;
  }

  // False for an isolated reflection below the road.
  bool HasLevelNeighbors(int index) const {
    int count = 0;
    for (int y = -kMarginTiles; y <= kMarginTiles; ++y) {
      for (int x = -kMarginTiles; x <= kMarginTiles; ++x)
        count += std::abs(lowest_[index + y * width_ + x] - lowest_[index]) < kMaxRoughness ? 1 : 0;
    }
    return count > 3;
  }

  bool HasNeighborIn(std::span<const uint8_t> mask, int index) const {
    return std::ranges::any_of(std::array{-width_, 0, width_}, [&](int offset) {
      return (mask[index + offset - 1] | mask[index + offset] | mask[index + offset + 1]) != 0;
    });
  }

  // Lowers ground_ until no gradient exceeds `max_slope`.
  void ComputeLowerEnvelope(float max_slope) {
    Propagate([&](int to, int from, float distance) {
      ground_[to] = std::min(ground_[to], ground_[from] + max_slope * distance);
    });
  }

  // The two raster scans of a chamfer distance transform. Calls relax(to, from, distance).
  template <typename Relax>
  void Propagate(Relax relax) const {
    for (const int step : {1, -1}) {
      for (int y = 1; y + 1 < depth_; ++y) {
        const int row = (step > 0 ? y : depth_ - 1 - y) * width_;
        for (const int offset : {0, -1, 1}) {
          const float distance = offset == 0 ? 1 : 1.41F;
          for (int to = row + 1; to < row + width_ - 1; ++to)
            relax(to, to - step * width_ + offset, distance);
        }
        for (int x = 1; x + 1 < width_; ++x) {
          const int to = row + (step > 0 ? x : width_ - 1 - x);
          relax(to, to - step, 1);
        }
      }
    }
  }

  int min_x_ = 0;
  int min_y_ = 0;
  int width_ = 0;
  int depth_ = 0;
  std::vector<float> lowest_;  // The height of each tile's lowest point, or kUnset.
  std::vector<float> ground_;
};

}  // namespace

void ComputeHeights(const std::optional<Plane>& plane, std::span<LeveledPoint> points) {
  if (points.empty()) return;
  RunVectorized([&] {
    TerrainGrid grid(plane.value_or(Plane{}), points);
    if (plane) {
      grid.FitGround(points);
    } else {
      grid.FitRemovedGround();
    }
    grid.SubtractGround(points);
  });
}

}  // namespace anyview
