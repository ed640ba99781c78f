#include "core/evaluate/miss_cause.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

namespace anyview {
namespace {

size_t CountRowsInBox(const PointCloud& cloud, const Scene& scene, const auto& rows,
                      const Box& box) {
  const ScenePoints points(cloud, scene);
  const BoxTester tester(box);
  size_t count = 0;
  for (const size_t row : rows)
    count += IsReturn(cloud.points[row]) && tester.Contains(points[row]);
  return count;
}

}  // namespace

size_t CountPointsInBox(const PointCloud& cloud, const Scene& scene, const Box& box) {
  return CountRowsInBox(cloud, scene, std::views::iota(size_t{0}, cloud.size()), box);
}

MissCause DiagnoseMiss(const PointCloud& cloud, const Scene& scene,
                       std::span<const ClusterOutcome> outcomes, const Box& box, int category) {
  std::vector<size_t> overlaps;
  overlaps.reserve(scene.clusters.size());
  for (const Cluster& cluster : scene.clusters)
    overlaps.push_back(CountRowsInBox(cloud, scene, cluster.rows, box));
  const size_t clustered_count = std::reduce(overlaps.begin(), overlaps.end());
  if (2 * clustered_count <= CountPointsInBox(cloud, scene, box)) return MissCause::kGround;

  const size_t dominant = std::ranges::max_element(overlaps) - overlaps.begin();
  if (3 * overlaps[dominant] < 2 * clustered_count) return MissCause::kSplit;

  const std::vector<uint32_t>& rows = scene.clusters[dominant].rows;
  const ClusterOutcome& outcome = outcomes[dominant];
  const size_t inside_count =
      CountRowsInBox(cloud, scene, rows, ExpandFootprint(box, kMatchMargin));
  if (3 * inside_count < 2 * rows.size() || (outcome.is_reported && outcome.is_matched))
    return MissCause::kMerged;
  if (!outcome.is_reported) return MissCause::kRejected;
  return outcome.category == category ? MissCause::kLocalization : MissCause::kWrongClass;
}

}  // namespace anyview
