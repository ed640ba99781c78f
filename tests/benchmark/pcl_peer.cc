#include "tests/benchmark/pcl_peer.h"

#include <pcl/features/esf.h>
#include <pcl/features/gasd.h>
#include <pcl/features/normal_3d.h>
#include <pcl/features/vfh.h>
#include <pcl/filters/extract_indices.h>
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>
#include <pcl/point_types.h>
#include <pcl/segmentation/extract_clusters.h>
#include <pcl/segmentation/sac_segmentation.h>

namespace anyview {
namespace {

using Cloud = pcl::PointCloud<pcl::PointXYZ>;

Cloud::Ptr ConvertToPcl(const PointCloud& cloud) {
  auto points = std::make_shared<Cloud>();
  ForEachReturn(cloud, [&](size_t, const Vec3& p) {
    points->emplace_back(static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z));
  });
  return points;
}

template <typename Estimation>
auto ComputeDescriptor(const Cloud::Ptr& cloud, Estimation&& estimation) {
  typename std::remove_reference_t<Estimation>::PointCloudOut output;
  estimation.setInputCloud(cloud);
  estimation.compute(output);
  return output;
}

void ComputeVfh(const Cloud::Ptr& cloud) {
  pcl::NormalEstimation<pcl::PointXYZ, pcl::Normal> normals;
  normals.setKSearch(10);
  pcl::VFHEstimation<pcl::PointXYZ, pcl::Normal, pcl::VFHSignature308> vfh;
  vfh.setInputNormals(ComputeDescriptor(cloud, normals).makeShared());
  ComputeDescriptor(cloud, vfh);
}

}  // namespace

size_t ReadWithPcl(const std::string& path) {
  pcl::PointCloud<pcl::PointXYZI> cloud;
  const int status = path.ends_with(".ply") ? pcl::io::loadPLYFile(path, cloud)
                                            : pcl::io::loadPCDFile(path, cloud);
  return status == 0 ? cloud.size() : 0;
}

PclDescriptors PrepareDescriptors(std::span<const PointCloud> clouds) {
  std::vector<Cloud::Ptr> converted;
  std::ranges::transform(clouds, std::back_inserter(converted), ConvertToPcl);
  const auto apply_to_all = [&](auto compute) {
    return [converted, compute] { std::ranges::for_each(converted, compute); };
  };
  return {apply_to_all([](const Cloud::Ptr& c) {
            ComputeDescriptor(c, pcl::ESFEstimation<pcl::PointXYZ, pcl::ESFSignature640>());
          }),
          apply_to_all(ComputeVfh), apply_to_all([](const Cloud::Ptr& c) {
            ComputeDescriptor(c, pcl::GASDEstimation<pcl::PointXYZ, pcl::GASDSignature512>());
          })};
}

std::function<void()> PrepareClustering(const PointCloud& sweep) {
  return [cloud = ConvertToPcl(sweep)] {
    pcl::SACSegmentation<pcl::PointXYZ> plane_fit;
    plane_fit.setModelType(pcl::SACMODEL_PLANE);
    plane_fit.setMethodType(pcl::SAC_RANSAC);
    plane_fit.setDistanceThreshold(0.2);
    plane_fit.setInputCloud(cloud);
    const auto ground = std::make_shared<pcl::PointIndices>();
    pcl::ModelCoefficients plane;
    plane_fit.segment(*ground, plane);
    pcl::ExtractIndices<pcl::PointXYZ> extraction;
    extraction.setInputCloud(cloud);
    extraction.setIndices(ground);
    extraction.setNegative(true);
    const auto non_ground = std::make_shared<Cloud>();
    extraction.filter(*non_ground);
    pcl::EuclideanClusterExtraction<pcl::PointXYZ> clustering;
    clustering.setClusterTolerance(0.3);
    clustering.setMinClusterSize(10);
    clustering.setInputCloud(non_ground);
    std::vector<pcl::PointIndices> clusters;
    clustering.extract(clusters);
  };
}

}  // namespace anyview
