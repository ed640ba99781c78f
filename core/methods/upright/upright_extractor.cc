#include "core/methods/upright/upright_extractor.h"

#include "core/kernels/incremental_histogram.h"
#include "core/methods/common/centered_cells.h"
#include "core/methods/upright/upright_features.h"

namespace anyview {
namespace {

class UprightExtractor : public FeatureExtractor {
 public:
  explicit UprightExtractor(const UprightConfig& config)
      : config_(config), histogram_(MakeUprightBins(), config.cell_cap) {}

  void AddPoints(const PointCloud& cloud, PointStatistics& statistics) override {
    histogram_.Insert(cloud, Lattice(config_.lattice_step), statistics);
  }

  FeatureVector ExtractFeatures() override {
    histogram_.Update();
    FeatureVector result{.cell_count = histogram_.cells().size()};
    if (result.cell_count < kMinCellCount) return result;
    const CenteredCells object = CenterAndFilterCells(histogram_.cells(), config_.lattice_step);
    result.radius = object.radius * config_.lattice_step;
    if (object.inlier_count == 0) return result;  // The radius is tens of kilometres.

    result.cell_count = object.inlier_count;
    std::vector<float>& features = result.values;
    features.reserve(1024);
    AppendSeparations(object, histogram_.counts(), features);
    AppendBandSeparations(object, features);
    AppendLocalShapes(object, features);
    AppendProfiles(object, features);
    if (config_.full_intensity) {
      AppendIntensities(object, histogram_.cells(), *config_.full_intensity, features);
    }
    return result;
  }

  size_t bytes() const override { return histogram_.bytes(); }

 private:
  UprightConfig config_;
  IncrementalHistogram histogram_;
};

}  // namespace

std::unique_ptr<FeatureExtractor> CreateUprightExtractor(const UprightConfig& config) {
  return std::make_unique<UprightExtractor>(config);
}

}  // namespace anyview
