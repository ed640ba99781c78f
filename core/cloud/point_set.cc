#include "core/cloud/point_set.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "core/base/random.h"
#include "core/base/sort.h"

namespace anyview {
namespace {

// The low bits of a sort key hold the point's index, and the high bits its hash.
constexpr uint64_t kIndexMask = (uint64_t{1} << 20) - 1;
// Squares of smaller coordinates do not overflow.
constexpr double kMaxL1Norm = 1e100;

// Stored models' verdicts depend on it: it must never change.
uint64_t HashPoint(const Vec3& p) {
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  return MixBits(MixBits(MixBits(bits(p.x)) + bits(p.y)) + bits(p.z)) & ~kIndexMask;
}

}  // namespace

void PointSet::Insert(const PointCloud& cloud, PointStatistics& statistics) {
  // Batched truncation makes insertion amortized constant time.
  const size_t max_point_count = cap_ + cap_ / 4 + 1;
  if (const size_t required = points_.size() + cloud.size(); required > points_.capacity())
    points_.reserve(std::min(std::max(required, 2 * points_.size()), max_point_count));
  PointStatistics updated = statistics;
  ForEachReturn(cloud, [&](size_t, const Vec3& world_point) {
    const Vec3 p = world_point + Vec3{};  // Converts -0 to 0.
    if (!(std::abs(p.x) + std::abs(p.y) + std::abs(p.z) < kMaxL1Norm)) return;
    updated.Include(p);
    if (sorted_count_ == cap_ && HashPoint(p) > max_retained_hash_) return;
    points_.push_back(p);
    if (points_.size() == max_point_count) SortAndTruncate();
  });
  statistics = updated;
}

std::span<const Vec3> PointSet::GetPoints() {
  if (sorted_count_ < points_.size()) SortAndTruncate();
  return points_;
}

void PointSet::SortAndTruncate() {
  std::vector<uint64_t> keys(points_.size());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = HashPoint(points_[i]) | i;
  Sort(keys);
  const std::vector<Vec3> unsorted = points_;
  points_.clear();
  for (size_t i = 0; i < keys.size() && points_.size() < cap_;) {
    max_retained_hash_ = keys[i] & ~kIndexMask;
    const auto first = points_.end();
    for (; i < keys.size() && (keys[i] & ~kIndexMask) == max_retained_hash_; ++i)
      points_.push_back(unsorted[keys[i] & kIndexMask]);
    if (points_.end() - first == 1) continue;
    std::ranges::sort(first, points_.end(), {},
                      [](const Vec3& p) { return std::tie(p.x, p.y, p.z); });
    points_.erase(std::unique(first, points_.end()), points_.end());
  }
  points_.resize(sorted_count_ = std::min(points_.size(), cap_));
}

}  // namespace anyview
