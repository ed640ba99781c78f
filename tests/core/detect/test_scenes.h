#pragma once

#include <algorithm>
#include <vector>

#include "core/io/model/model_file.h"
#include "core/recognize/find.h"
#include "core/simulate/street.h"

namespace anyview {

inline constexpr SpinningLidar kTestLidar{.lowest_beam = -25, .highest_beam = 15};
inline constexpr Pose kRoofPose{{0, 0, 1.8}};

inline SceneMesh MakeRoad() { return MakeBlock({{-80, -80, -1}, {80, 80, 0}}); }

inline PointCloud ScanFromRoof(const std::vector<SceneMesh>& scene, Random& random) {
  return SimulateSweep(scene, kTestLidar, kRoofPose, random);
}

// Returns the indices of the clusters whose centre is over the mesh's bounds.
inline std::vector<size_t> FindClustersAt(const Scene& scene, const SceneMesh& object) {
  const Bounds bounds = ComputeBounds(object.mesh.vertices);
  std::vector<size_t> indices;
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    const Vec3& center = scene.clusters[i].box.centre;
    if (bounds.ComputeDistance({center.x, center.y, bounds.min.z}) < 0.05) indices.push_back(i);
  }
  return indices;
}

// A model with a detector. Tests run in the root of the source tree.
inline std::shared_ptr<const Model> LoadRoadModel() {
  return LoadModel("models/road.anyview").value();
}

}  // namespace anyview
