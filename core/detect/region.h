#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/cloud/box.h"
#include "core/detect/proposals.h"
#include "core/recognize/detector_model.h"

// The inputs and box outputs of the detector's networks. Stored models depend on every constant
// here and in region.cc.
namespace anyview {

// The frame of a reference box: x along its length and z from the ground. Each horizontal axis is
// mirrored so that the sensor has a negative coordinate, which removes four symmetric cases.
class RegionFrame {
 public:
  RegionFrame(const Box& reference, double ground_z);

  Vec3 ToLocal(const Vec3& point) const {
    const Vec3 p = rotation_.ApplyInverse(point - origin_);
    return {p.x * x_sign_, p.y * y_sign_, p.z};
  }

  // The regression target for `box`: the centre's x and y, the logarithms of the length, width and
  // height, the height of the bottom, and the cosine and sine of twice the heading.
  using BoxCode = std::array<float, DetectorModel::kBoxOutputCount>;
  BoxCode EncodeBox(const Box& box) const;
  // The inverse of EncodeBox. Any `code` gives a box that is finite and of positive size.
  Box DecodeBox(std::span<const float> code) const;

 private:
  Vec3 origin_;
  double heading_;
  YawRotation rotation_;
  double x_sign_;
  double y_sign_;
};

struct RegionPoint {
  enum class Kind : uint8_t {
    kInterior,  // A voxel in the reference box.
    kContext,   // A voxel near it.
    kFree,      // A position that a ray passed through.
    kOccluded,  // A position behind a return.
  };

  float x;
  float y;
  float z;
  Kind kind;
};

// A sample of what is in and around a reference box, in its RegionFrame.
struct Region {
  static constexpr size_t kMaxProposalPoints = 32;
  static constexpr size_t kMaxInteriorPoints = 64;
  static constexpr size_t kMaxContextPoints = 24;
  static constexpr size_t kMaxRayPoints = 24;

  RegionFrame frame;
  std::vector<RegionPoint> points;  // The first is of kind kInterior.
  // Of the reference box, in metres.
  float half_length = 0;
  float half_width = 0;
  float top = 0;
  std::array<float, DetectorModel::kGlobalFeatureCount> global_features{};
};

// Appends the network inputs of `region` to `batch`.
void AppendRegion(const Region& region, PointSetBatch& batch);

// Extracts regions from one sweep, in its leveled frame. The sweep must outlive it.
// Not thread-safe.
class RegionExtractor {
 public:
  explicit RegionExtractor(const ProposedSweep& sweep) : sweep_(sweep), grid_(sweep.grid) {}

  // The region of a cluster, whose reference box is aligned to its principal horizontal axis.
  Region ExtractCluster(std::span<const uint32_t> pillar_indices);

  // The region of an estimated box, with its surroundings. Returns nullopt if the box is empty.
  std::optional<Region> ExtractBox(const Box& box);

 private:
  Region MakeRegion(const Box& box, double ground_z, size_t max_interior_count) const;
  void SampleRays(const Box& box, Region& region);

  const ProposedSweep& sweep_;
  const PillarGrid& grid_;
  // The voxels of the region that is being extracted.
  std::vector<uint32_t> interior_;
  std::vector<uint32_t> context_;
  std::vector<RegionPoint> rays_;
};

// Calls visit(pillar index, voxel index) in ascending order for each voxel inside `box`.
template <typename Visitor>
void ForEachVoxelIn(const PillarGrid& grid, const Box& box, Visitor visit) {
  Bounds bounds;
  for (const Vec3& corner : box.Corners()) bounds.Include(corner);
  const BoxTester tester(box);
  grid.ForEachPillarIn(bounds, [&](uint32_t index) {
    const Pillar& pillar = grid.pillars()[index];
    if (!tester.FootprintContains({pillar.x, pillar.y, 0})) return;
    for (uint32_t v = pillar.voxel_begin; v < pillar.voxel_end; ++v) {
      if (std::abs(grid.voxels()[v].z - box.centre.z) <= box.size.z / 2) visit(index, v);
    }
  });
}

// Returns `box` with a tolerance for range noise and for errors of estimation and labelling.
inline Box AddBoxTolerance(const Box& box) {
  Box expanded = ExpandFootprint(box, 0.1 + 0.03 * std::min(box.size.x, 5.0));
  expanded.size.z += 0.4;
  return expanded;
}

}  // namespace anyview
