#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/detect/leveled_sweep.h"

namespace anyview {

// The centroid of the points in one 10 cm cube.
struct Voxel {
  float x;
  float y;
  float z;

  Vec3 position() const { return {x, y, z}; }
};

// A vertical run of voxels above one grid cell, without a large gap.
struct Pillar {
  int16_t row;     // The cell along y, with the sensor in row 0.
  int16_t column;  // The cell along x.
  // Its points are too sparse and irregular to be a surface at their range: rain, spray or dust.
  bool is_sparse;
  float x;  // The mean of its voxels.
  float y;
  float bottom;  // The heights of its lowest and highest points above the terrain.
  float top;
  float ground_z;  // The z of the terrain.
  uint32_t voxel_begin;
  uint32_t voxel_end;
  uint32_t point_count;

  float ComputeRange() const { return std::sqrt(x * x + y * y); }
};

// The points above the ground, on a 10 cm grid. The voxels and pillars, and their order, do not
// depend on the order of the points.
class PillarGrid {
 public:
  static constexpr float kCellSize = 0.1F;
  // Kerbs and grass are lower. A pillar whose top is below this height is dropped.
  static constexpr float kMinTop = 0.3F;
  // Beyond this range a surface is as sparse as rain, which also gives few returns there.
  static constexpr float kMaxSparseRange = 12;

  explicit PillarGrid(std::span<const LeveledPoint> points);

  // The largest vertical gap inside an object. It grows with `range`, as beams diverge.
  static float ComputeMaxVerticalGap(float range) { return std::max(0.4F, 0.04F * range); }

  // Sorted by row, column and height.
  std::span<const Pillar> pillars() const { return pillars_; }
  // Sorted by pillar and height.
  std::span<const Voxel> voxels() const { return voxels_; }

  // Returns indices into the constructor's `points`.
  std::span<const uint32_t> GetPointIndices(uint32_t voxel) const {
    return std::span(point_indices_)
        .subspan(point_offsets_[voxel], point_offsets_[voxel + 1] - point_offsets_[voxel]);
  }

  // The same for all voxels in [voxel_begin, voxel_end).
  std::span<const uint32_t> GetPointIndices(uint32_t voxel_begin, uint32_t voxel_end) const {
    return {point_indices_.data() + point_offsets_[voxel_begin],
            point_indices_.data() + point_offsets_[voxel_end]};
  }

  size_t CountPoints(std::span<const uint32_t> voxels) const {
    size_t count = 0;
    for (const uint32_t voxel : voxels) count += GetPointIndices(voxel).size();
    return count;
  }

  // Calls visit(index) in ascending order for each pillar whose cell intersects `bounds` in x and
  // y.
  template <typename Visitor>
  void ForEachPillarIn(const Bounds& bounds, Visitor visit) const {
    const int first_column = GetCell(bounds.min.x);
    const int last_column = GetCell(bounds.max.x);
    const int end_row = std::min(GetCell(bounds.max.y) + 1, end_row_);
    for (int row = std::max(GetCell(bounds.min.y), first_row_); row < end_row; ++row) {
      const uint32_t end = row_offsets_[row - first_row_ + 1];
      for (uint32_t index = FindColumn(row_offsets_[row - first_row_], end, first_column);
           index < end && columns_[index] <= last_column; ++index)
        visit(index);
    }
  }

  // Returns the row or column of a coordinate.
  static int GetCell(double coordinate) {
    return static_cast<int>(std::clamp(coordinate, -800.0, 800.0) * (1 / kCellSize) + kCellOffset) -
           kCellOffset;
  }

 private:
  static constexpr int kCellOffset = 1 << 13;

  // Returns the first pillar in [begin, end) whose column is at least `column`, or `end`. It is a
  // binary search without unpredictable branches.
  uint32_t FindColumn(uint32_t begin, uint32_t end, int column) const {
    if (begin == end) return end;
    for (uint32_t size = end - begin; size > 1; size -= size / 2)
      begin += columns_[begin + size / 2 - 1] < column ? size / 2 : 0;
    return begin + (columns_[begin] < column ? 1 : 0);
  }

  static std::vector<uint64_t> ComputeSortedKeys(std::span<const LeveledPoint> points);
  // Appends the pillar that starts at keys[0], unless it is too low. Returns its number of keys.
  size_t AddPillar(std::span<const LeveledPoint> points, std::span<const uint64_t> keys);
  bool IsSparse(std::span<const LeveledPoint> points, const Pillar& pillar) const;

  std::vector<Pillar> pillars_;
  std::vector<int16_t> columns_;  // Of each pillar, in few cache lines.
  std::vector<Voxel> voxels_;
  std::vector<uint32_t> point_indices_;  // Grouped by voxel.
  std::vector<uint32_t>
      point_offsets_;  // Where each voxel's group starts, and where the last ends.
  int first_row_ = 0;
  int end_row_ = 0;
  std::vector<uint32_t> row_offsets_;  // The index of each row's first pillar.
};

}  // namespace anyview
