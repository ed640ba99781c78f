#include "core/detect/fragments.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <optional>

namespace anyview {
namespace {

constexpr double kMaxRoofLength = 5.5;
// The sine of the largest angle between a grazing surface and the line of sight.
constexpr double kMaxGrazingSine = 0.35;
constexpr double kMinColumnGap = 0.2;
constexpr double kMaxColumnGap = 2.5;

Vec3 GetFootprintPosition(const Pillar& pillar) { return {pillar.x, pillar.y, 0}; }

bool IsGrazing(const Vec3& step, const Vec3& position) {
  const double along = Dot(step, position);
  return along > 0 && along * along > (1 - kMaxGrazingSine * kMaxGrazingSine) * Dot(step, step) *
                                          Dot(position, position);
}

// Returns the pillar that follows `last` in a row of columns with this unit `direction` and `gap`.
std::optional<uint32_t> FindNextColumn(const PillarGrid& grid, const Pillar& last,
                                       const Vec3& direction, double gap) {
  const Vec3 start = GetFootprintPosition(last);
  const double max_offset = 0.08 + 0.1 * gap;
  double best_gap = std::min(1.7 * gap + 0.1, kMaxColumnGap);
  Bounds bounds;
  for (const double sign : {-1.0, 1.0}) {
    const Vec3 margin = Vec3{max_offset, max_offset, 0} * sign;
    bounds.Include(start + margin);
    bounds.Include(start + direction * best_gap + margin);
  }
  std::optional<uint32_t> next;
  grid.ForEachPillarIn(bounds, [&](uint32_t index) {
    const Pillar& pillar = grid.pillars()[index];
    const Vec3 offset = GetFootprintPosition(pillar) - start;
    const double along = Dot(offset, direction);
    if (along < kMinColumnGap || along >= best_gap ||
        std::abs(Cross(offset, direction).z) > max_offset || pillar.bottom > last.top + 0.2F ||
        pillar.top < last.bottom - 0.2F || pillar.is_sparse)
      return;
    best_gap = along;
    next = index;
  });
  return next;
}

// Follows the row of columns, if there is one, that leads through the cluster's pillar `last`.
void FollowColumns(const PillarGrid& grid, std::span<const uint32_t> cluster, uint32_t last,
                   std::vector<uint8_t>& is_visited, DisjointSets& sets) {
  const auto get_position = [&](uint32_t index) {
    return GetFootprintPosition(grid.pillars()[index]);
  };
  Vec3 anchor;
  double gap = kMaxColumnGap;
  for (const uint32_t index : cluster) {
    const Vec3 step = get_position(last) - get_position(index);
    if (Dot(step, step) >= gap * gap || Dot(step, step) < kMinColumnGap * kMinColumnGap ||
        !IsGrazing(step, get_position(last)))
      continue;
    gap = Length(step);
    anchor = get_position(index);
  }
  if (gap == kMaxColumnGap) return;
  while (std::exchange(is_visited[last], 1) == 0) {
    const Vec3 baseline = get_position(last) - anchor;
    const std::optional<uint32_t> next =
        FindNextColumn(grid, grid.pillars()[last], baseline * (1 / Length(baseline)), gap);
    if (!next) return;
    sets.Unite(last, *next);
    gap = std::max(gap, Length(get_position(*next) - get_position(last)));
    last = *next;
  }
}

// A cluster's bounds as the sensor sees it: x along `direction`, y across it, z above the ground.
struct Silhouette {
  uint32_t pillar;  // Any of its pillars.
  Vec3 direction;
  Bounds bounds;

  double range() const { return bounds.min.x; }
};

Vec3 ToViewFrame(const Vec3& direction, const Vec3& p) {
  return {direction.x * p.x + direction.y * p.y, direction.x * p.y - direction.y * p.x, p.z};
}

bool IsRoofFragment(const Bounds& b) { return b.min.z > 0.5 && b.max.z < 4 && b.size().z < 0.6; }

bool IsVehicleSized(const Bounds& b) {
  return b.min.z <= 0.5 && b.max.z > 0.8 && b.max.z < 4 && b.size().y > 1.2 && b.size().y < 7 &&
         b.size().x < 7;
}

bool IsBehindVehicle(const Silhouette& fragment, const Silhouette& vehicle) {
  const Bounds& back = fragment.bounds;
  const Bounds& front = vehicle.bounds;
  if (back.min.x > front.max.x + 1.5 || back.max.x > front.min.x + kMaxRoofLength ||
      back.max.z > front.max.z + 0.3)
    return false;
  return std::ranges::all_of(std::array{back.min.y, back.max.y}, [&](double side) {
    const Vec3 corner =
        ToViewFrame({fragment.direction.x, -fragment.direction.y}, {back.min.x, side});
    const Vec3 p = ToViewFrame(vehicle.direction, corner);
    return p.x > 0 && p.y > front.min.y - 0.3 && p.y < front.max.y + 0.3;
  });
}

// The 16 m cell of a silhouette's nearest point. Those of a vehicle and its roof are adjacent.
std::pair<int, int> GetSilhouetteCell(const Silhouette& silhouette) {
  const Vec3 p = silhouette.direction * (silhouette.range() / 16);
  return {static_cast<int>(std::floor(p.x)), static_cast<int>(std::floor(p.y))};
}

}  // namespace

void MergeGrazingSurfaces(const PillarGrid& grid, DisjointSets& sets) {
  const std::span<const Pillar> pillars = grid.pillars();
  const Partition clusters(sets);
  std::vector<uint8_t> is_visited(pillars.size());
  for (size_t c = 0; c < clusters.size(); ++c) {
    if (clusters[c].size() < 3) continue;
    // A grazing surface ends at the cluster's leftmost or rightmost pillar, as the sensor sees it.
    uint32_t leftmost = clusters[c][0];
    uint32_t rightmost = leftmost;
    const auto is_left_of = [&](uint32_t a, uint32_t b) {
      return pillars[a].x * pillars[b].y < pillars[a].y * pillars[b].x;
    };
    for (const uint32_t index : clusters[c]) {
      if (is_left_of(index, leftmost)) leftmost = index;
      if (is_left_of(rightmost, index)) rightmost = index;
    }
    for (const uint32_t end : {leftmost, rightmost})
      FollowColumns(grid, clusters[c], end, is_visited, sets);
  }
}

void MergeRoofFragments(const PillarGrid& grid, DisjointSets& sets) {
  const Partition clusters(sets);
  std::vector<Silhouette> fragments;
  std::vector<Silhouette> vehicles;
  for (size_t c = 0; c < clusters.size(); ++c) {
    const uint32_t middle = clusters[c][clusters[c].size() / 2];
    const Pillar& reference = grid.pillars()[middle];
    if (clusters[c].size() == 1 && reference.is_sparse) continue;
    Silhouette silhouette{
        middle, GetFootprintPosition(reference) * (1 / (reference.ComputeRange() + 1e-9))};
    for (const uint32_t index : clusters[c]) {
      const Pillar& pillar = grid.pillars()[index];
      const Vec3 p = ToViewFrame(silhouette.direction, GetFootprintPosition(pillar));
      silhouette.bounds.Include({p.x, p.y, pillar.bottom});
      silhouette.bounds.max.z = std::max<double>(silhouette.bounds.max.z, pillar.top);
    }
    if (IsRoofFragment(silhouette.bounds)) fragments.push_back(silhouette);
    if (IsVehicleSized(silhouette.bounds)) vehicles.push_back(silhouette);
  }
  std::ranges::stable_sort(vehicles, std::greater(), &Silhouette::range);
  absl::flat_hash_map<std::pair<int, int>, std::vector<const Silhouette*>> nearby_vehicles;
  for (const Silhouette& vehicle : vehicles) {
    const auto [x, y] = GetSilhouetteCell(vehicle);
    for (int i = 0; i < 9; ++i) nearby_vehicles[{x + i % 3 - 1, y + i / 3 - 1}].push_back(&vehicle);
  }
  for (const Silhouette& fragment : fragments) {
    for (const Silhouette* vehicle : nearby_vehicles[GetSilhouetteCell(fragment)]) {
      if (vehicle->range() > fragment.range() || !IsBehindVehicle(fragment, *vehicle)) continue;
      sets.Unite(fragment.pillar, vehicle->pillar);
      break;
    }
  }
}

}  // namespace anyview
