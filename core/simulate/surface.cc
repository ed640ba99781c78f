#include "core/simulate/surface.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/status_macros.h"
#include "core/simulate/reasons.h"

namespace anyview {
namespace {

// Voxel coordinates are packed into one integer, with x in the low bits.
constexpr int kAxisBits = 20;
constexpr uint64_t kAxisMask = (uint64_t{1} << kAxisBits) - 1;
constexpr std::array<uint64_t, 3> kAxisStep = {1, kAxisMask + 1, uint64_t{1} << (2 * kAxisBits)};

std::vector<uint64_t> Voxelize(const std::vector<Vec3>& points, const Vec3& corner, double size) {
  std::vector<uint64_t> voxels;
  voxels.reserve(points.size());
  for (const Vec3& point : points) {
    const Vec3 p = (point - corner) * (1 / size);
    voxels.push_back(static_cast<uint64_t>(p.x) + static_cast<uint64_t>(p.y) * kAxisStep[1] +
                     static_cast<uint64_t>(p.z) * kAxisStep[2]);
  }
  SortUnique(voxels);
  return voxels;
}

Mesh ExtractVoxelFaces(const std::vector<Vec3>& points) {
  // With Poisson-distributed points, about 1 in 1,000 surface voxels is then empty.
  constexpr size_t kMinPointsPerVoxel = 7;
  const Bounds bounds = ComputeBounds(points);
  const double diagonal = Length(bounds.size());
  if (bounds.empty() || !(diagonal > 0 && std::isfinite(diagonal))) return {};
  double size = diagonal / 400;
  std::vector<uint64_t> voxels = Voxelize(points, bounds.min, size);
  while (voxels.size() * kMinPointsPerVoxel > points.size() && size < diagonal / 8) {
    size *= 1.25;
    voxels = Voxelize(points, bounds.min, size);
  }

  // Corners use the voxel packing, and are then deduplicated into vertex indices.
  std::vector<uint64_t> quads;
  for (const uint64_t voxel : voxels) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t normal_step = kAxisStep[axis];
      const uint64_t u = kAxisStep[(axis + 1) % 3];
      const uint64_t v = kAxisStep[(axis + 2) % 3];
      for (const auto& [neighbor, face] :
           {std::pair{voxel - normal_step, voxel}, {voxel + normal_step, voxel + normal_step}}) {
        if (std::ranges::binary_search(voxels, neighbor)) continue;
        quads.insert(quads.end(), {face, face + u, face + u + v, face + v});
      }
    }
  }
  std::vector<uint64_t> corners = quads;
  SortUnique(corners);

  Mesh mesh;
  for (const uint64_t corner : corners) {
    const auto get_coordinate = [&](int axis) {
      return static_cast<double>(corner >> (axis * kAxisBits) & kAxisMask);
    };
    mesh.vertices.push_back(bounds.min +
                            Vec3{get_coordinate(0), get_coordinate(1), get_coordinate(2)} * size);
  }
  for (size_t i = 0; i < quads.size(); i += 4) {
    const auto vertex = [&](size_t k) {
      return static_cast<uint32_t>(std::ranges::lower_bound(corners, quads[i + k]) -
                                   corners.begin());
    };
    mesh.triangles.push_back({vertex(0), vertex(1), vertex(2)});
    mesh.triangles.push_back({vertex(0), vertex(2), vertex(3)});
  }
  return mesh;
}

Mesh TransformMeshToWorld(const Shape& shape) {
  // Keeps only the vertices of finite triangles. Unlike in a cloud, (0, 0, 0) is a valid vertex.
  const Pose pose = shape.cloud.pose.value_or(Pose{});
  const Rotation rotate(pose.orientation);
  const std::vector<Vec3>& points = shape.cloud.points;
  constexpr uint32_t kUnused = ~0U;
  std::vector<uint32_t> new_indices(points.size(), kUnused);
  Mesh mesh;
  for (Triangle triangle : shape.triangles) {
    if (!std::ranges::all_of(triangle, [&](uint32_t i) { return IsFinite(points[i]); })) continue;
    for (uint32_t& i : triangle) {
      if (new_indices[i] == kUnused) {
        new_indices[i] = static_cast<uint32_t>(mesh.vertices.size());
        mesh.vertices.push_back(rotate(points[i] + shape.cloud.origin) + pose.position);
      }
      i = new_indices[i];
    }
    mesh.triangles.push_back(triangle);
  }
  return mesh;
}

}  // namespace

absl::StatusOr<Mesh> BuildSurfaceMesh(const Shape& shape) {
  constexpr double kMinLatticeStep = 0.025;
  if (2 * CountLowPrecisionPoints(shape.cloud, kMinLatticeStep) > shape.cloud.size()) {
    return MakeError(
        reason::kLowSurfacePrecision,
        "the float32 coordinates are too large to resolve {} m: export the shape near the origin",
        kMinLatticeStep);
  }
  Mesh mesh = shape.is_mesh() ? TransformMeshToWorld(shape)
                              : ExtractVoxelFaces(TransformToWorld(shape.cloud).points);
  if (mesh.triangles.empty()) return InvalidArgumentError("the shape has no surface to scan");
  const Vec3 size = ComputeBounds(mesh.vertices).size();
  if (!(Length(size) >= 0.02 && Length(size) <= 200)) {
    return MakeError(
        reason::kWrongScale,
        "the shape measures {:.3g} x {:.3g} x {:.3g} m, but its diagonal must be in [0.02, 200] m",
        size.x, size.y, size.z);
  }
  return mesh;
}

absl::StatusOr<PointCloud> SampleSurface(const Shape& shape, size_t count) {
  const Mesh mesh = TransformMeshToWorld(shape);
  std::vector<double> cumulative_areas(mesh.triangles.size());
  double total_area = 0;
  std::ranges::transform(mesh.triangles, cumulative_areas.begin(), [&](const Triangle& t) {
    const Vec3& corner = mesh.vertices[t[0]];
    return total_area += Length(Cross(mesh.vertices[t[1]] - corner, mesh.vertices[t[2]] - corner));
  });
  if (!(total_area > 0 && std::isfinite(total_area)))
    return InvalidArgumentError("the mesh has no surface area to sample");
  RETURN_IF_ERROR(CheckFloatSpacing(ComputeFloatSpacing(shape.cloud),
                                    Length(ComputeBounds(mesh.vertices).size()) / 3));

  Random random(0);
  PointCloud cloud{.points = std::vector<Vec3>(count)};
  for (Vec3& point : cloud.points) {
    const auto [a, b, c] =
        mesh.triangles[std::ranges::lower_bound(cumulative_areas,
                                                random.SampleUniform(0, total_area)) -
                       cumulative_areas.begin()];
    const double sqrt_u = std::sqrt(random.SampleUniform());
    const double v = random.SampleUniform();
    point = mesh.vertices[a] * (1 - sqrt_u) + mesh.vertices[b] * (sqrt_u * v) +
            mesh.vertices[c] * (sqrt_u * (1 - v));
  }
  return cloud;
}

}  // namespace anyview
