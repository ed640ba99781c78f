// Times classification by object size, and one 100-point chunk by session size, on one core.
// usage: session-benchmark MODEL [BENCHMARK_FLAG...]

#include <fmt/format.h>

#include "core/anyview.h"
#include "core/simulate/street.h"
#include "core/simulate/surface.h"
#include "tests/benchmark/harness.h"

namespace anyview {
namespace {

void RunSessionBenchmarks(const std::shared_ptr<const Model>& model) {
  Random random(1);
  const Mesh van = PlaceSampleShape("van", {10, 0, 0}, 30, random).mesh;
  PointCloud cloud = SampleSurface({{.points = van.vertices}, van.triangles}, 1000000).value();
  cloud = SelectRows(cloud, random.SamplePermutation(cloud.size()));
  SetSensorPosition(cloud, {0, 0, 2});

  for (const size_t point_count : {100, 1000, 100000, 1000000}) {
    RegisterOperation(
        fmt::format("object/{}", point_count), 5,
        [&, object = SliceRows(cloud, 0, point_count)] { Classify(model, object).value(); });
  }
  for (const size_t point_count : {20000, 900000}) {
    const auto session = std::make_shared<Session>(model);
    session->Add(SliceRows(cloud, 0, point_count)).IgnoreError();
    session->ComputeInterimVerdict();
    const auto add_chunk = [&, session, next_row = point_count]() mutable {
      session->Add(SliceRows(cloud, next_row, 100)).IgnoreError();
      session->ComputeInterimVerdict();
      next_row += 100;
    };
    // Each iteration grows the session, so their number is fixed.
    RegisterOperation(fmt::format("chunk/{}", point_count), 1, add_chunk)->Iterations(20);
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) return 2;
  anyview::RunSessionBenchmarks(anyview::LoadModel(argv[1]).value());
  return 0;
}
