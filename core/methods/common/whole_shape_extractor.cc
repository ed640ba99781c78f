#include "core/methods/common/whole_shape_extractor.h"

#include <utility>

#include "core/cloud/point_set.h"
#include "core/methods/common/pose_normalization.h"

namespace anyview {
namespace {

class WholeShapeExtractor : public FeatureExtractor {
 public:
  WholeShapeExtractor(size_t point_cap, UnitShapeFeatureFunction compute_features)
      : compute_features_(std::move(compute_features)), points_(point_cap) {}

  void AddPoints(const PointCloud& cloud, PointStatistics& statistics) override {
    points_.Insert(cloud, statistics);
  }

  FeatureVector ExtractFeatures() override {
    const std::span<const Vec3> points = points_.GetPoints();
    if (points.size() < kMinCellCount) return {.cell_count = points.size()};
    UnitShape shape = NormalizeShape(points);
    if (shape.points.empty()) return {.cell_count = 1};
    return {points.size(), shape.radius, compute_features_(std::move(shape.points))};
  }

  size_t bytes() const override { return points_.bytes(); }

 private:
  UnitShapeFeatureFunction compute_features_;
  PointSet points_;
};

}  // namespace

std::unique_ptr<FeatureExtractor> CreateWholeShapeExtractor(
    size_t point_cap, UnitShapeFeatureFunction compute_features) {
  return std::make_unique<WholeShapeExtractor>(point_cap, std::move(compute_features));
}

}  // namespace anyview
