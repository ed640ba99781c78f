#include "core/detect/pillar_grid.h"

#include <array>

#include "core/base/sort.h"
#include "core/kernels/auto_vectorize.h"

namespace anyview {
namespace {

// A sort key holds, from its high bits down, a point's row, column, level and index.
constexpr int kPointIndexBits = 26;
constexpr int kLevelBits = 10;
constexpr int kColumnBits = 14;
constexpr int kMaxLevel = (1 << kLevelBits) - 1;

uint32_t DecodePointIndex(uint64_t key) { return key & ((1 << kPointIndexBits) - 1); }
int DecodeLevel(uint64_t key) { return static_cast<int>(key >> kPointIndexBits & kMaxLevel); }
uint32_t DecodeCell(uint64_t key) { return key >> (kPointIndexBits + kLevelBits); }
bool IsSameVoxel(uint64_t a, uint64_t b) { return (a ^ b) >> kPointIndexBits == 0; }

// A pillar with this many points is a surface at any range.
constexpr uint32_t kMinDensePointCount = 5;

// Sums of integers do not depend on the order of the terms.
constexpr float kFixedPointScale = 4096;
int32_t ToFixedPoint(float value) { return static_cast<int32_t>(value * kFixedPointScale); }

// Tests whether a return could be the neighbour of `a` on one surface: at nearly the same range,
// and in an adjacent column of one beam or in an adjacent beam of one column.
class AdjacencyTester {
 public:
  explicit AdjacencyTester(const LeveledPoint& a)
      : a_(a), squared_range_(a.x * a.x + a.y * a.y), range_(std::sqrt(squared_range_)) {}

  // The limits are fractions of the range.
  bool IsAdjacent(const LeveledPoint& b) const {
    const float along = std::abs((b.x - a_.x) * a_.x + (b.y - a_.y) * a_.y);
    const float across = std::abs(b.x * a_.y - b.y * a_.x);
    const float vertical = std::abs(b.z - a_.z);
    return (along < 0.015F * squared_range_) &
           (((across < 0.009F * squared_range_) & (vertical < 0.006F * range_)) |
            ((across < 0.003F * squared_range_) & (vertical < 0.04F * range_)));
  }

 private:
  LeveledPoint a_;
  float squared_range_;
  float range_;
};

}  // namespace

std::vector<uint64_t> PillarGrid::ComputeSortedKeys(std::span<const LeveledPoint> points) {
  std::vector<uint64_t> keys;
  keys.reserve(points.size());
  RunVectorized([&] {
    std::array<uint64_t, 256> block{};
    for (size_t first = 0; first < points.size(); first += block.size()) {
      const size_t count = std::min(block.size(), points.size() - first);
      for (size_t i = 0; i < count; ++i) {
        const auto encode = [](float coordinate) {
          return static_cast<uint32_t>(
              static_cast<int>(double{coordinate} * (1 / kCellSize) + kCellOffset));
        };
        const LeveledPoint& p = points[first + i];
        const uint64_t cell = encode(p.y) << kColumnBits | encode(p.x);
        const auto level = static_cast<uint32_t>(
            std::min(static_cast<int>(p.height * (1 / kCellSize)), kMaxLevel));
        block[i] = (cell << kLevelBits | level) << kPointIndexBits | (first + i);
      }
      size_t kept_count = 0;
      for (size_t i = 0; i < count; ++i) {
        block[kept_count] = block[i];
        kept_count += points[first + i].height >= kGroundClearance ? 1 : 0;
      }
      keys.insert(keys.end(), block.data(), block.data() + kept_count);
    }
  });
  Sort(keys);
  return keys;
}

PillarGrid::PillarGrid(std::span<const LeveledPoint> points) {
  const std::vector<uint64_t> keys = ComputeSortedKeys(points);
  size_t voxel_count = keys.empty() ? 0 : 1;
  for (size_t i = 1; i < keys.size(); ++i) voxel_count += IsSameVoxel(keys[i - 1], keys[i]) ? 0 : 1;
  point_indices_.resize(keys.size());
  point_offsets_.resize(voxel_count + 1);
  voxels_.resize(voxel_count);
  pillars_.reserve(voxel_count);
  for (size_t begin = 0; begin < keys.size();)
    begin += AddPillar(points, std::span(keys).subspan(begin));
  voxels_.resize(pillars_.empty() ? 0 : pillars_.back().voxel_end);

  if (pillars_.empty()) return;
  first_row_ = pillars_.front().row;
  end_row_ = pillars_.back().row + 1;
  for (uint32_t i = 0; i < pillars_.size(); ++i)
    row_offsets_.resize(pillars_[i].row - first_row_ + 1, i);
  row_offsets_.push_back(pillars_.size());
  columns_.resize(pillars_.size());
  std::ranges::transform(pillars_, columns_.begin(), &Pillar::column);
  for (Pillar& pillar : pillars_) pillar.is_sparse = IsSparse(points, pillar);
}

size_t PillarGrid::AddPillar(std::span<const LeveledPoint> points, std::span<const uint64_t> keys) {
  const uint32_t cell = DecodeCell(keys[0]);
  const int row = static_cast<int>(cell >> kColumnBits) - kCellOffset;
  const int column = static_cast<int>(cell & ((1 << kColumnBits) - 1)) - kCellOffset;
  const float range = kCellSize * std::sqrt(static_cast<float>(row * row + column * column));
  const auto max_gap = static_cast<int>(ComputeMaxVerticalGap(range) * (1 / kCellSize) + 0.01F);
  Pillar pillar{.row = static_cast<int16_t>(row), .column = static_cast<int16_t>(column)};
  pillar.bottom = pillar.ground_z = std::numeric_limits<float>::max();
  uint32_t voxel = pillar.voxel_begin = pillars_.empty() ? 0 : pillars_.back().voxel_end;
  const uint32_t first_point = point_offsets_[voxel];
  // The ends of voxels are unpredictable, so each point updates its voxel without a branch.
  int64_t x = 0;
  int64_t y = 0;
  int64_t z = 0;
  int64_t voxel_point_count = 0;
  size_t count = 0;
  for (bool is_last = false; !is_last;) {
    __builtin_prefetch(&points[DecodePointIndex(keys[std::min(count + 24, keys.size() - 1)])]);
    const uint64_t key = keys[count];
    const LeveledPoint p = points[point_indices_[first_point + count] = DecodePointIndex(key)];
    const uint64_t next_key = ++count < keys.size() ? keys[count] : ~key;
    x += ToFixedPoint(p.x);
    y += ToFixedPoint(p.y);
    z += ToFixedPoint(p.z);
    pillar.bottom = std::min(pillar.bottom, p.height);
    pillar.top = std::max(pillar.top, p.height);
    pillar.ground_z = std::min(pillar.ground_z, p.z - p.height);
    const float scale = 1 / (kFixedPointScale * static_cast<float>(++voxel_point_count));
    voxels_[voxel] = {static_cast<float>(x) * scale, static_cast<float>(y) * scale,
                      static_cast<float>(z) * scale};
    point_offsets_[voxel + 1] = first_point + count;
    const int64_t keep_mask = -static_cast<int64_t>(IsSameVoxel(key, next_key));
    x &= keep_mask;
    y &= keep_mask;
    z &= keep_mask;
    voxel_point_count &= keep_mask;
    voxel += 1 + keep_mask;
    is_last = (DecodeCell(next_key) != cell) | (DecodeLevel(next_key) - DecodeLevel(key) > max_gap);
  }
  if (static_cast<float>(DecodeLevel(keys[count - 1])) <= kMinTop / kCellSize - 0.5F) return count;
  pillar.voxel_end = voxel;
  pillar.point_count = count;
  for (uint32_t v = pillar.voxel_begin; v < voxel; ++v) {
    pillar.x += voxels_[v].x;
    pillar.y += voxels_[v].y;
  }
  pillar.x /= static_cast<float>(voxel - pillar.voxel_begin);
  pillar.y /= static_cast<float>(voxel - pillar.voxel_begin);
  pillars_.push_back(pillar);
  return count;
}

// Dynamic radius outlier removal (Charron et al. 2018), for the pillars with few points.
bool PillarGrid::IsSparse(std::span<const LeveledPoint> points, const Pillar& pillar) const {
  if (pillar.point_count >= kMinDensePointCount || pillar.ComputeRange() >= kMaxSparseRange)
    return false;
  const auto get_points = [&](const Pillar& source) {
    return GetPointIndices(source.voxel_begin, source.voxel_end);
  };
  const double radius = 0.05 + 0.015 * pillar.ComputeRange();
  const auto has_adjacent_return = [&](const Pillar& other) {
    if (other.bottom > pillar.top + 3 * radius || other.top < pillar.bottom - 3 * radius)
      return false;
    return std::ranges::any_of(get_points(pillar), [&](uint32_t i) {
      const AdjacencyTester tester(points[i]);
      return std::ranges::any_of(
          get_points(other), [&](uint32_t j) { return (i != j) & tester.IsAdjacent(points[j]); });
    });
  };
  // Most pillars are decided by their own points or by those of the nearest cells.
  if (pillar.point_count > 1 && has_adjacent_return(pillar)) return false;
  return std::ranges::none_of(std::array{0.05, radius}, [&](double half_side) {
    bool has_neighbor = false;
    ForEachPillarIn({{pillar.x - half_side, pillar.y - half_side, 0},
                     {pillar.x + half_side, pillar.y + half_side, 0}},
                    [&](uint32_t index) {
                      has_neighbor = has_neighbor || has_adjacent_return(pillars_[index]);
                    });
    return has_neighbor;
  });
}

}  // namespace anyview
