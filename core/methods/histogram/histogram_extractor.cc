#include "core/methods/histogram/histogram_extractor.h"

#include <algorithm>
#include <numeric>

#include "core/kernels/incremental_histogram.h"
#include "core/kernels/pair_kernel.h"
#include "core/methods/common/centered_cells.h"

namespace anyview {
namespace {

std::vector<float> NormalizeCounts(std::span<const int64_t> counts) {
  const auto total =
      static_cast<double>(std::max<int64_t>(1, std::reduce(counts.begin(), counts.end())));
  std::vector<float> fractions(counts.size());
  std::ranges::transform(counts, fractions.begin(), [&](int64_t count) {
    return static_cast<float>(static_cast<double>(count) / total);
  });
  return fractions;
}

class SeparationExtractor : public FeatureExtractor {
 public:
  explicit SeparationExtractor(const HistogramConfig& config)
      : config_(config), histogram_(config.bins, config.cell_cap) {}

  void AddPoints(const PointCloud& cloud, PointStatistics& statistics) override {
    histogram_.Insert(cloud, Lattice(config_.lattice_step), statistics);
  }

  FeatureVector ExtractFeatures() override {
    histogram_.Update();
    const size_t cell_count = histogram_.cells().size();
    if (cell_count < kMinCellCount) return {.cell_count = cell_count};
    const CenteredCells object = CenterAndFilterCells(histogram_.cells(), config_.lattice_step);
    std::vector<int64_t> counts(histogram_.counts().begin(), histogram_.counts().end());
    SubtractPairs(object.cells, object.inlier_count, config_.bins, counts);
    return {cell_count, object.radius * config_.lattice_step, NormalizeCounts(counts)};
  }

  size_t bytes() const override { return histogram_.bytes(); }

 private:
  HistogramConfig config_;
  IncrementalHistogram histogram_;
};

// Retains cells of 1/8 of a voxel's edge, and voxelizes them in ExtractFeatures.
class SensorAlignedExtractor : public FeatureExtractor {
 public:
  explicit SensorAlignedExtractor(const HistogramConfig& config)
      : config_(config),
        fine_step_(std::min(config.voxel.pixel, config.voxel.range) / 8),
        cells_(config.cell_cap) {}

  void AddPoints(const PointCloud& cloud, PointStatistics& statistics) override {
    sensor_bounds_.Include(cloud.pose.value_or(Pose{}).position);
    cells_.Insert(cloud, Lattice(fine_step_), statistics);
  }

  FeatureVector ExtractFeatures() override {
    cells_.TakeChanges();
    FeatureVector result{.cell_count = cells_.entries().size()};
    if (result.cell_count < kMinCellCount) return result;
    const CenteredCells object = CenterAndFilterCells(cells_.entries(), fine_step_);
    result.radius = object.radius * fine_step_;
    if (object.inlier_count == 0) return result;

    std::vector<Vec3> points(object.inlier_count);
    for (size_t i = 0; i < points.size(); ++i) points[i] = ConvertToMetres(object.cells[i]);
    const std::vector<Cell> voxels = ComputeSensorVoxels(
        points, sensor_bounds_.centre() - ConvertToMetres(object.median), config_.voxel);
    result.cell_count = voxels.size();
    result.values = NormalizeCounts(
        config_.feature == HistogramConfig::Feature::kRange
            ? CountRanges(voxels, config_.bin_width() / config_.voxel.range, config_.bins.count)
            : CountSeparations(voxels));
    return result;
  }

  size_t bytes() const override { return cells_.bytes(); }

 private:
  Vec3 ConvertToMetres(const Cell& cell) const {
    return Vec3{static_cast<double>(cell.x), static_cast<double>(cell.y),
                static_cast<double>(cell.z)} *
           fine_step_;
  }

  std::vector<int64_t> CountSeparations(std::span<const Cell> voxels) const {
    const Lattice lattice(config_.lattice_step);
    const auto [pixel, range] = config_.voxel;
    CellColumns cells(voxels.size());
    for (size_t i = 0; i < voxels.size(); ++i) {
      cells.Set(i, lattice.Quantize({voxels[i].x * range, voxels[i].y * pixel, voxels[i].z * pixel})
                       .value_or(Cell{}));
    }
    std::vector<int64_t> counts(config_.bins.count);
    CountPairs(cells, {0, cells.size()}, {0, cells.size()}, config_.bins, counts);
    return counts;
  }

  HistogramConfig config_;
  double fine_step_;
  CellSet cells_;
  // The sensor may move during a view; the centre of these bounds is used as its position.
  Bounds sensor_bounds_;
};

}  // namespace

std::unique_ptr<FeatureExtractor> CreateHistogramExtractor(const HistogramConfig& config) {
  if (config.is_incremental()) return std::make_unique<SeparationExtractor>(config);
  return std::make_unique<SensorAlignedExtractor>(config);
}

}  // namespace anyview
