// Times the 64-bin separation histogram of a simulated van on one core, for each instruction set,
// and a scalar baseline. Fails if their counts differ.
// usage: kernel-benchmark POINT_COUNT [BENCHMARK_FLAG...]

#include <fmt/format.h>
#include <hwy/targets.h>

#include <set>

#include "core/kernels/incremental_histogram.h"
#include "core/simulate/sample_shapes.h"
#include "core/simulate/scan.h"
#include "tests/benchmark/baseline_histogram.h"
#include "tests/benchmark/harness.h"

namespace anyview {
namespace {

constexpr int kBinWidth = 6;  // The van's diagonal then spans all bins.

// Returns up to `point_count` points in scan order, in distinct cells and in units of cells.
PointCloud MakeVanCloud(size_t point_count) {
  Random random(1);
  const Mesh van = GetSampleShapes().back().make_mesh(random);
  const Lattice lattice(1.0 / 64);
  const PointCloud scan =
      ScanMesh(van, 130, {VoxelSensor{.pixel = 0.015, .range_resolution = 0.015}}, random);
  std::vector<size_t> rows;
  std::set<Cell> occupied_cells;
  for (const size_t row : random.SamplePermutation(scan.size())) {
    if (rows.size() == point_count) break;
    if (occupied_cells.insert(lattice.Quantize(scan.points[row]).value()).second)
      rows.push_back(row);
  }
  std::ranges::sort(rows);
  PointCloud cloud;
  for (const size_t row : rows) {
    const Cell cell = lattice.Quantize(scan.points[row]).value();
    cloud.points.push_back(
        {cell.x + 1000.0, static_cast<double>(cell.y), static_cast<double>(cell.z)});
  }
  return cloud;
}

// Includes quantization and deduplication.
std::vector<int64_t> ComputeHistogram(std::span<const PointCloud> chunks, bool update_per_chunk) {
  IncrementalHistogram histogram(DistanceBins{64, kBinWidth}, 0);
  PointStatistics statistics;
  for (const PointCloud& chunk : chunks) {
    histogram.Insert(chunk, Lattice(1), statistics);
    if (update_per_chunk) histogram.Update();
  }
  histogram.Update();
  return {histogram.counts().begin(), histogram.counts().end()};
}

// Returns whether every variant produced the baseline's counts.
bool RunKernelBenchmarks(const PointCloud& cloud) {
  std::vector<PointCloud> chunks;
  for (size_t first = 0; first < cloud.size(); first += 100)
    chunks.push_back(SliceRows(cloud, first, 100));
  std::vector<FloatPoint> points;
  points.reserve(cloud.size());
  for (const Vec3& p : cloud.points)
    points.push_back({static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)});

  const int repetition_count = cloud.size() > 10000 ? 3 : 10;
  const std::vector<int64_t> expected = ComputeBaselineHistogram(points, kBinWidth);
  RegisterOperation("baseline", repetition_count,
                    [&] { benchmark::DoNotOptimize(ComputeBaselineHistogram(points, kBinWidth)); });
  bool counts_match = true;
  int64_t active_target = 0;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const auto register_variant = [&](std::string_view variant, std::span<const PointCloud> input,
                                      bool update_per_chunk) {
      RegisterOperation(fmt::format("{}/{}", hwy::TargetName(target), variant), repetition_count,
                        [&, target, input, update_per_chunk] {
                          if (std::exchange(active_target, target) != target)
                            hwy::SetSupportedTargetsForTest(target);
                          counts_match &= ComputeHistogram(input, update_per_chunk) == expected;
                        });
    };
    register_variant("whole", {&cloud, 1}, false);
    register_variant("chunked", chunks, false);
    register_variant("incremental", chunks, true);
  }
  benchmark::RunSpecifiedBenchmarks();
  return counts_match;
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) return 2;
  if (anyview::RunKernelBenchmarks(anyview::MakeVanCloud(std::stoul(argv[1])))) return 0;
  fmt::print(stderr, "the kernel's counts differ from the baseline's\n");
  return 1;
}
