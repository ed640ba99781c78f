// Writes a PLY or PCD file, then times anyview's and PCL's readers on it from the page cache.
// usage: reader-benchmark PATH POINT_COUNT ascii|binary [BENCHMARK_FLAG...]

#include <fmt/format.h>
#include <malloc.h>

#include <fstream>

#include "core/base/random.h"
#include "core/io/cloud/cloud_writer.h"
#include "core/io/cloud/shape_file.h"
#include "tests/benchmark/harness.h"
#include "tests/benchmark/pcl_peer.h"

namespace anyview {
namespace {

double ReadProcessStatusMegabytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  std::string token;
  while (status >> token && token != key) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

// Returns the peak increase of resident memory during `operation`, including mapped files.
double MeasurePeakMegabytes(const std::function<void()>& operation) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;  // Resets VmHWM.
  const double initial_megabytes = ReadProcessStatusMegabytes("VmRSS:");
  operation();
  return ReadProcessStatusMegabytes("VmHWM:") - initial_megabytes;
}

PointCloud MakeRandomCloud(size_t point_count) {
  Random random(1);
  PointCloud cloud;
  for (size_t i = 0; i < point_count; ++i) {
    cloud.points.push_back({random.SampleUniform(-80, 80), random.SampleUniform(-80, 80),
                            random.SampleUniform(-2, 6)});
    cloud.intensity.push_back(static_cast<float>(random.SampleIndex(256)));
  }
  RoundToFloats(cloud);
  return cloud;
}

absl::Status RunReaderBenchmarks(const std::string& path, size_t point_count, bool as_text) {
  absl::Status status = WriteCloud(path, MakeRandomCloud(point_count), {as_text});
  if (!status.ok()) return status;
  const int large_file_repetition_count = as_text ? 1 : 3;
  const auto register_reader = [&](const char* name, auto read_point_count) {
    const auto read = [&, name, read_point_count] {
      if (read_point_count() != point_count)
        status = absl::DataLossError(fmt::format("{} did not read {} points", name, point_count));
    };
    RegisterOperation(name, point_count > 1000000 ? large_file_repetition_count : 15, read,
                      {{"peak_megabytes", MeasurePeakMegabytes(read)}});
  };
  register_reader("pcl", [&] { return ReadWithPcl(path); });
  register_reader("anyview", [&] { return ReadShape(path, {}).value().cloud.size(); });
  benchmark::RunSpecifiedBenchmarks();
  return status;
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 4) return 2;
  const absl::Status status = anyview::RunReaderBenchmarks(argv[1], std::stoul(argv[2]),
                                                           std::string_view(argv[3]) == "ascii");
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
