#include "core/simulate/voxel_view.h"

#include <algorithm>
#include <cmath>

#include "core/base/sort.h"
#include "core/simulate/range_image.h"

namespace anyview {
namespace {

// Voxel coordinates (column, row, range) are packed into one integer. Column and row start at 1, so
// that noise cannot make them negative.
constexpr int kVoxelFieldBits = 21;
constexpr uint64_t kVoxelFieldMask = (uint64_t{1} << kVoxelFieldBits) - 1;

uint64_t PackVoxel(uint64_t column, uint64_t row, uint64_t range) {
  return (column << (2 * kVoxelFieldBits)) + (row << kVoxelFieldBits) + range;
}

// Returns the rays per pixel side: about 5 per shortest voxel edge, limited by the image size.
size_t ComputeSupersamplingFactor(const Mesh& mesh, const VoxelSensor& sensor) {
  constexpr double kMaxRaysPerAxis = 2000;
  const double spacing = std::max(std::min(sensor.pixel, sensor.range_resolution) / 5,
                                  Length(ComputeBounds(mesh.vertices).size()) / kMaxRaysPerAxis);
  return std::max(1L, std::lround(sensor.pixel / spacing));
}

}  // namespace

std::vector<Vec3> RenderVoxelView(const Mesh& mesh, const VoxelSensor& sensor, const Pose& pose,
                                  Random& random) {
  // A random offset keeps the voxel grid from being aligned with the object.
  const Rotation rotate(pose.orientation);
  const Pose shifted{pose.position + rotate({random.SampleUniform(0, sensor.range_resolution),
                                             random.SampleUniform(0, sensor.pixel),
                                             random.SampleUniform(0, sensor.pixel)}),
                     pose.orientation};
  const size_t supersampling = ComputeSupersamplingFactor(mesh, sensor);
  const RangeImage image = RenderRangeImage(
      mesh, shifted, sensor.pixel / static_cast<double>(supersampling), supersampling);

  std::vector<uint64_t> voxels;
  const auto voxels_per_metre = static_cast<float>(1 / sensor.range_resolution);
  for (size_t column = 0; column < image.width / supersampling; ++column) {
    for (size_t row = 0; row < image.height / supersampling; ++row) {
      const auto first = static_cast<std::ptrdiff_t>(voxels.size());
      for (size_t ray = 0; ray < supersampling; ++ray) {
        for (const float range :
             std::span(image.ranges)
                 .subspan((row * supersampling + ray) * image.width + column * supersampling,
                          supersampling)) {
          if (range == RangeImage::kNoHit) continue;
          const uint64_t voxel =
              PackVoxel(column + 1, row + 1, static_cast<int64_t>(range * voxels_per_metre));
          if (std::find(voxels.begin() + first, voxels.end(), voxel) == voxels.end())
            voxels.push_back(voxel);
        }
      }
    }
  }
  if (sensor.noise > 0) {
    for (uint64_t& voxel : voxels) {
      if (!random.SampleBernoulli(sensor.noise)) continue;
      const uint64_t displacement = random.SampleIndex(27);
      voxel +=
          PackVoxel(displacement / 9, displacement / 3 % 3, displacement % 3) - PackVoxel(1, 1, 1);
    }
    SortUnique(voxels);
  }

  std::vector<Vec3> points;
  points.reserve(voxels.size());
  for (const uint64_t voxel : voxels) {
    const auto index = [&](int field) {
      return static_cast<double>(voxel >> (field * kVoxelFieldBits) & kVoxelFieldMask);
    };
    points.push_back(shifted.position + rotate({(index(0) + 0.5) * sensor.range_resolution,
                                                image.right + (index(2) - 0.5) * sensor.pixel,
                                                image.bottom + (index(1) - 0.5) * sensor.pixel}));
  }
  return points;
}

}  // namespace anyview
