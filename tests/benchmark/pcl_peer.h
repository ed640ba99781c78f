#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "core/cloud/point_cloud.h"

// The PCL baselines. PCL compiles slowly, so only pcl_peer.cc includes it.
namespace anyview {

// Reads a .ply or .pcd file into a cloud of x, y, z and intensity, and returns its size.
size_t ReadWithPcl(const std::string& path);

// Each call computes the descriptor of every cloud. The conversion to PCL is not included.
struct PclDescriptors {
  std::function<void()> esf;
  std::function<void()> vfh;  // Includes normal estimation.
  std::function<void()> gasd;
};

PclDescriptors PrepareDescriptors(std::span<const PointCloud> clouds);

// Removes the largest plane by RANSAC, and finds the Euclidean clusters of the extraction.
std::function<void()> PrepareClustering(const PointCloud& sweep);

}  // namespace anyview
