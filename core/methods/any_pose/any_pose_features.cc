#include "core/methods/any_pose/any_pose_features.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>

#include "core/base/sort.h"
#include "core/base/stage_timer.h"
#include "core/cloud/point_cloud.h"
#include "core/kernels/cube_field.h"
#include "core/kernels/surface_patch.h"
#include "core/methods/any_pose/normal_frame.h"
#include "core/methods/common/soft_bins.h"

namespace anyview {
namespace {

using Channels = Eigen::Array<float, cube::kChannelCount, 1>;

constexpr float kPatchRadiusSteps = 88;
constexpr size_t kFrameNormalCount = 1024;

// Returns the local surface at each point, in the coordinates of `frame`.
std::vector<SurfacePatch> ComputePatchesInFrame(std::span<const Vec3> points, const Frame& frame) {
  // Keeps the neighbour count roughly independent of the point count.
  const double radius = std::min(1.0, 11 / std::sqrt(points.size()));
  const Lattice lattice(radius / kPatchRadiusSteps);
  std::vector<Cell> cells(points.size());
  std::vector<uint64_t> keys(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    cells[i] = lattice.Quantize(TransformToFrame(frame, points[i])).value_or(Cell{});
    keys[i] = static_cast<uint64_t>(cells[i].z + (1 << 30)) << 32 | i;
  }
  Sort(keys);
  CellColumns columns(points.size());
  for (size_t i = 0; i < keys.size(); ++i) columns.Set(i, cells[static_cast<uint32_t>(keys[i])]);
  const std::vector<SurfacePatch> sorted = ComputeSurfacePatches(columns, kPatchRadiusSteps);
  std::vector<SurfacePatch> patches(points.size());
  for (size_t i = 0; i < keys.size(); ++i) patches[static_cast<uint32_t>(keys[i])] = sorted[i];
  return patches;
}

Frame EstimateFrameFromPatches(std::span<const SurfacePatch> patches) {
  std::vector<WeightedNormal> normals(std::min(patches.size(), kFrameNormalCount));
  for (size_t i = 0; i < normals.size(); ++i)
    normals[i] = {patches[i].normal, 1 - patches[i].min_variance / patches[i].mid_variance};
  return EstimateNormalFrame(normals);
}

// Channels 0-2 are the squared components of the normal, 3-5 those of the tangent weighted by
// linearity, and 6-7 encode the thickness.
Channels ComputeChannels(const SurfacePatch& patch, const Frame& frame) {
  // Compensates for the higher sample density of duplicated faces.
  const float weight = 1 / std::sqrt(patch.neighbor_weight);
  const float linearity = 1 - patch.mid_variance / patch.max_variance;
  const float thickness = std::min(1.0F, 1.5F * std::sqrt(patch.min_variance / patch.max_variance));
  Channels channels;
  for (int axis = 0; axis < 3; ++axis) {
    const auto normal_component = static_cast<float>(Dot(patch.normal, frame[axis]));
    const float tangent_component = static_cast<float>(Dot(patch.tangent, frame[axis])) * linearity;
    channels[axis] = weight * normal_component * normal_component;
    channels[3 + axis] = weight * tangent_component * tangent_component;
  }
  channels[6] = weight * (1 - thickness) * (1 - thickness);
  channels[7] = weight * thickness * thickness;
  return channels;
}

// Adds `channels` to the eight nodes around `position`, in [0, 1]^3, by trilinear interpolation.
void SplatTrilinear(const Channels& channels, const Vec3& position, float* grid) {
  const auto make_bin = [](double coordinate) {
    return SoftBin(static_cast<float>(coordinate), cube::kGridSize);
  };
  const SoftBin x = make_bin(position.x);
  const SoftBin y = make_bin(position.y);
  const SoftBin z = make_bin(position.z);
  const auto get_weight = [](const SoftBin& soft_bin, size_t upper) {
    return upper != 0 ? soft_bin.upper_weight : 1 - soft_bin.upper_weight;
  };
#pragma GCC unroll 8
  for (size_t corner = 0; corner < 8; ++corner) {
    const size_t dx = corner >> 2;
    const size_t dy = corner >> 1 & 1;
    const size_t dz = corner & 1;
    float* node = grid + cube::GetNodeIndex(0, x.lower + dx, y.lower + dy, z.lower + dz);
    const float weight = get_weight(x, dx) * get_weight(y, dy) * get_weight(z, dz);
    Channels::Map(node) += weight * channels;
  }
}

// Hellinger normalization: afterwards, the three channel groups have the squared norms `weights`.
void NormalizeGrid(std::span<float> grid, const std::array<float, 3>& weights) {
  Eigen::Map<Eigen::Array<float, cube::kChannelCount, Eigen::Dynamic>> nodes(
      grid.data(), cube::kChannelCount, std::ssize(grid) / Channels::SizeAtCompileTime);
  Channels sums = Channels::Zero();
  for (const auto& node : nodes.colwise()) sums += node;
  const std::array totals = {sums[0] + sums[1] + sums[2], sums[3] + sums[4] + sums[5],
                             sums[6] + sums[7]};
  for (int c = 0; c < sums.size(); ++c) nodes.row(c) *= weights[c / 3] / (totals[c / 3] + 1e-6F);
  for (float& value : grid) value = std::sqrt(value);
}

}  // namespace

std::vector<float> ComputeAnyPoseFeatures(std::span<const Vec3> points, bool aligned) {
  // The neighbour search sweeps along the longest axis, where a slab holds the fewest points.
  const Frame principal = ComputePrincipalFrame(points);
  const std::vector<SurfacePatch> patches = ComputePatchesInFrame(points, principal);
  StageTimer::EndStage("normals");
  const Frame frame = aligned ? Frame{TransformToFrame(principal, {1, 0, 0}),
                                      TransformToFrame(principal, {0, 1, 0}),
                                      TransformToFrame(principal, {0, 0, 1})}
                              : EstimateFrameFromPatches(patches);
  std::vector<Vec3> frame_points(points.size());
  for (size_t i = 0; i < points.size(); ++i)
    frame_points[i] = TransformToFrame(frame, TransformToFrame(principal, points[i]));
  StageTimer::EndStage("pose");

  // The first grid preserves the aspect ratio. The second scales each axis until the bounding box
  // meets the outer nodes, which aligns corresponding parts of shapes with other proportions.
  const Bounds bounds = ComputeBounds(frame_points);
  const Vec3 size = bounds.size();
  const double longest = std::max({size.x, size.y, size.z});
  const auto get_scale_factor = [&](double side) {
    return (1 - 1.0 / cube::kGridSize) / std::max(side, longest / 50);
  };
  const Vec3 factors{get_scale_factor(size.x), get_scale_factor(size.y), get_scale_factor(size.z)};
  constexpr Vec3 kGridCenter{0.5, 0.5, 0.5};
  std::vector<float> features(cube::kFeatureCount);
  const std::span isotropic_grid = std::span(features).first(cube::kFeatureCount / 2);
  const std::span anisotropic_grid = std::span(features).last(cube::kFeatureCount / 2);
  for (size_t i = 0; i < points.size(); ++i) {
    const Channels channels = ComputeChannels(patches[i], frame);
    const Vec3 p = frame_points[i] - bounds.centre();
    SplatTrilinear(channels, p * (1 / longest) + kGridCenter, isotropic_grid.data());
    SplatTrilinear(channels, Vec3{p.x * factors.x, p.y * factors.y, p.z * factors.z} + kGridCenter,
                   anisotropic_grid.data());
  }
  NormalizeGrid(isotropic_grid, {0.8F, 0.4F, 0.2F});
  NormalizeGrid(anisotropic_grid, {1, 1, 0.5F});
  return features;
}

}  // namespace anyview
