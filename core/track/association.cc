#include "core/track/association.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/track/assignment.h"

namespace anyview {
namespace {

constexpr double kMaxMissedSecondsToAbsorb = 0.3;

bool FollowsSameObject(const ObjectTrack& part, const ObjectTrack& whole) {
  // A person beside a vehicle can be within its box.
  if ((part.id != 0 || part.is_classified) && part.size.x <= 0.3 * whole.size.x) return false;
  // People walk close together, and two objects that are seen at once are seldom one.
  const bool needs_containment =
      whole.size.x < 2 || (part.point_count > 0 && whole.point_count > 0);
  return ComputeFootprintOverlap(whole.PredictBox(), part.PredictBox()) >
         (needs_containment ? 0.7 : 0.4) * part.size.x * part.size.y;
}

// Finds nearby positions among many, by a binary search on x.
class PositionIndex {
 public:
  template <typename Items, typename GetPosition>
  PositionIndex(const Items& items, GetPosition get_position) {
    entries_.reserve(items.size());
    for (const auto& item : items) {
      const Vec3 position = get_position(item);
      entries_.emplace_back(position.x, position.y, entries_.size());
    }
    std::ranges::sort(entries_);
  }

  // Calls visit(index) for each position within `radius` of `center` in the horizontal plane.
  template <typename Visitor>
  void ForEachNear(const Vec3& center, double radius, Visitor visit) const {
    for (auto entry = std::ranges::lower_bound(entries_, Entry{center.x - radius, 0, 0});
         entry != entries_.end() && std::get<0>(*entry) <= center.x + radius; ++entry) {
      const auto& [x, y, index] = *entry;
      const Vec3 offset{x - center.x, y - center.y, 0};
      if (Dot(offset, offset) <= radius * radius) visit(index);
    }
  }

 private:
  using Entry = std::tuple<double, double, uint32_t>;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<int> AssociateObservations(std::span<const ObjectTrack> tracks,
                                       std::span<const Observation> observations,
                                       const Vec3& sensor) {
  const PositionIndex index(observations, [](const Observation& o) { return o.box.centre; });
  std::vector<AssignmentEdge> edges;
  for (uint32_t t = 0; t < tracks.size(); ++t) {
    index.ForEachNear(
        tracks[t].motion.GetPosition(), tracks[t].ComputeGateRadius(), [&](uint32_t o) {
          if (const double gain = tracks[t].ComputeMatchGain(observations[o], sensor); gain > 0)
            edges.push_back({t, o, gain});
        });
  }
  return SolveAssignment(tracks.size(), observations.size(), edges);
}

std::vector<bool> FindDuplicateTracks(std::span<const ObjectTrack> tracks) {
  const PositionIndex index(tracks, [](const ObjectTrack& t) { return t.motion.GetPosition(); });
  std::vector<bool> is_duplicate(tracks.size());
  const auto get_rank = [&](uint32_t t) {
    return std::tuple(tracks[t].is_classified, tracks[t].id != 0, tracks[t].hit_count, ~t);
  };
  for (uint32_t a = 0; a < tracks.size(); ++a) {
    if (tracks[a].id == 0 || tracks[a].missed_seconds > kMaxMissedSecondsToAbsorb) continue;
    const Box box = tracks[a].PredictBox();
    index.ForEachNear(box.centre, box.size.x / 2 + 2, [&](uint32_t b) {
      if (is_duplicate[a] || get_rank(b) >= get_rank(a)) return;
      if (FollowsSameObject(tracks[b], tracks[a])) is_duplicate[b] = true;
    });
  }
  return is_duplicate;
}

}  // namespace anyview
