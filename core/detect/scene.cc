#include "core/detect/scene.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/stage_timer.h"
#include "core/base/status_macros.h"
#include "core/detect/cluster_builder.h"
#include "core/detect/clusters.h"
#include "core/detect/ground_plane.h"

namespace anyview {

absl::Status Validate(const Search& search) {
  if (!(search.min_size <= search.max_size)) {
    return MakeError(reason::kBadSearch, "min_size ({}) must be <= max_size ({})", search.min_size,
                     search.max_size);
  }
  if (!search.region) return absl::OkStatus();
  for (const auto& [name, axis] : {std::pair('x', &Vec3::x), {'y', &Vec3::y}, {'z', &Vec3::z}}) {
    if (search.region->size().*axis >= 0) continue;
    return MakeError(reason::kBadSearch, "region.min.{0} ({1}) must be <= region.max.{0} ({2})",
                     name, search.region->min.*axis, search.region->max.*axis);
  }
  return absl::OkStatus();
}

absl::StatusOr<Scene> Segment(const PointCloud& sweep, const Search& search,
                              const Background& background) {
  RETURN_IF_ERROR(Validate(search));
  ASSIGN_OR_RETURN(const LeveledSweep leveled, LevelSweep(sweep, background));
  const PillarGrid grid(leveled.points);
  const Partition clusters = ClusterPillars(grid, false).clusters;
  ClusterBuilder builder(leveled, grid, search);
  for (size_t c = 0; c < clusters.size(); ++c) builder.AddPillars(clusters[c]);
  Scene scene = builder.Build().scene;
  StageTimer::EndStage("clusters");
  return scene;
}

PointCloud Crop(const PointCloud& sweep, const Pose& pose, std::span<const uint32_t> rows) {
  PointCloud crop = SelectRows(sweep, std::vector<size_t>(rows.begin(), rows.end()));
  crop.pose = pose;
  return crop;
}

PointCloud StripGround(const PointCloud& cloud) {
  std::vector<Vec3> samples = SampleReturns(cloud);
  const Vec3 median = ComputeSampleMedian(samples);
  for (Vec3& p : samples) p = p - median;
  const std::optional<Plane> plane = FindSupportingPlane(samples);
  if (!plane) return cloud;
  std::vector<size_t> rows;
  size_t ground_count = 0;
  size_t just_above_count = 0;
  ForEachReturn(cloud, [&](size_t row, const Vec3& p) {
    const double height = plane->ComputeHeight(p - median);
    if (height < kGroundClearance) {
      ++ground_count;
      return;
    }
    rows.push_back(row);
    just_above_count += height < 3 * kGroundClearance ? 1 : 0;
  });
  // The ground is a dense sheet, whereas an object's own base is no denser than the slab above it.
  return ground_count <= just_above_count ? cloud : SelectRows(cloud, rows);
}

}  // namespace anyview
