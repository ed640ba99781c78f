// Times FindObjects and Segment on one core, and PCL's plane fit and Euclidean clustering.
// usage: scene-benchmark MODEL [SWEEP...] [BENCHMARK_FLAG...]

#include <filesystem>

#include "core/anyview.h"
#include "core/detect/scene.h"
#include "core/io/cloud/shape_file.h"
#include "core/simulate/street.h"
#include "tests/benchmark/harness.h"
#include "tests/benchmark/pcl_peer.h"

namespace anyview {
namespace {

// PCL takes minutes on a million points.
constexpr size_t kMaxPclPointCount = 300000;

void RegisterSweep(const std::string& name, const std::shared_ptr<const Model>& model,
                   const PointCloud& sweep) {
  const auto find = [=] { return FindObjects(model, sweep).value().verdicts.size(); };
  RegisterOperation(
      name + "/find", 10, find,
      {{"points", static_cast<double>(sweep.size())}, {"objects", static_cast<double>(find())}});
  RegisterOperation(name + "/segment", 10, [=] { Segment(sweep).value(); });
  if (sweep.size() <= kMaxPclPointCount)
    RegisterOperation(name + "/pcl", 3, PrepareClustering(sweep));
}

PointCloud SimulateStreetSweep(int beam_count, double angular_step) {
  Random random(1);
  const std::vector<SceneMesh> street = MakeSampleStreet(random);
  return SimulateSweep(street,
                       {.beams = beam_count, .highest_beam = 6, .angular_step = angular_step},
                       {{0, 0, 1.8}}, random);
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) return 2;
  const auto model = anyview::LoadModel(argv[1]).value();
  anyview::RegisterSweep("street", model, anyview::SimulateStreetSweep(64, 0.175));
  anyview::RegisterSweep("dense street", model, anyview::SimulateStreetSweep(160, 0.04375));
  for (const std::filesystem::path path : std::span(argv, argc).subspan(2))
    anyview::RegisterSweep(path.filename(), model, anyview::ReadShape(path, {}).value().cloud);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
