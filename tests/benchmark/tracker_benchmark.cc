// Times the Tracker beside FindObjects on the same sweeps, on one core.
// usage: tracker-benchmark MODEL [SEQUENCE...] [BENCHMARK_FLAG...]

#include <chrono>
#include <filesystem>

#include "core/anyview.h"
#include "core/base/sort.h"
#include "core/io/sequence/sequence.h"
#include "tests/benchmark/harness.h"
#include "tests/support/traffic.h"

namespace anyview {
namespace {

constexpr int kTimedSweepCount = 100;

void RegisterSequence(const std::string& name, const std::shared_ptr<const Model>& model,
                      std::vector<Sweep> owned_sweeps) {
  const auto sweeps = std::make_shared<const std::vector<Sweep>>(std::move(owned_sweeps));
  const auto track = [=] {
    Tracker tracker = Tracker::Create(model, MakeTrafficSite()).value();
    std::vector<double> seconds;
    seconds.reserve(sweeps->size());
    size_t track_count = 0;
    for (const Sweep& sweep : *sweeps) {
      const auto start = std::chrono::steady_clock::now();
      track_count = tracker.Update(sweep).value().tracks.size();
      seconds.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return std::pair(ComputeQuantile(seconds, 0.99), static_cast<double>(track_count));
  };
  const auto [p99, track_count] = track();
  RegisterOperation(name + "/track", 3, track,
                    {{"sweeps", static_cast<double>(sweeps->size())},
                     {"points", static_cast<double>(sweeps->back().chunks[0].size())},
                     {"tracks", track_count},
                     {"p99", p99}});
  RegisterOperation(name + "/find", 3, [=] {
    for (const Sweep& sweep : *sweeps) FindObjects(model, sweep.chunks[0]).value();
  });
}

std::vector<Sweep> SimulateTraffic(int beam_count, double azimuth_step) {
  const auto traffic = world::GenerateTraffic(
      MakeTrafficOptions(beam_count, azimuth_step, kTimedSweepCount / 10.0), 1);
  std::vector<Sweep> sweeps(kTimedSweepCount);
  for (int i = 0; i < kTimedSweepCount; ++i)
    sweeps[i] = MakePosedSweep(world::RenderTraffic(*traffic, i / 10.0));
  return sweeps;
}

// `count` people walk in rows, 2 m apart.
std::vector<Sweep> SimulateCrowd(int count) {
  const auto side = static_cast<int>(std::ceil(std::sqrt(count)));
  std::vector<Sweep> sweeps(20);
  for (int step = 0; step < std::ssize(sweeps); ++step) {
    std::vector<Point2> positions(count);
    for (int i = 0; i < count; ++i) {
      const auto [row, column] = std::div(i, side);
      positions[i] = {2.0 * column - side + 0.12 * step, 2.0 * row - side + 0.9};
    }
    sweeps[step] = {step / 10.0, {MakeCrowdCloud(positions, side + 3)}};
  }
  return sweeps;
}

std::vector<Sweep> ReadSweeps(const std::filesystem::path& directory) {
  std::vector<Sweep> sweeps;
  const std::vector<SweepEntry> entries = ListSequence(directory).value();
  for (const SweepEntry& entry :
       std::span(entries).first(std::min<size_t>(entries.size(), kTimedSweepCount))) {
    LabeledSweep sweep = LoadSweep(entry).value();
    sweep.cloud.pose = sweep.info.pose;
    sweeps.push_back({sweep.info.timestamp.value_or(0), {std::move(sweep.cloud)}});
  }
  return sweeps;
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) return 2;
  const auto model = anyview::LoadModel(argv[1]).value();
  anyview::RegisterSequence("32 beams", model, anyview::SimulateTraffic(32, 0.35));
  anyview::RegisterSequence("64 beams", model, anyview::SimulateTraffic(64, 0.175));
  anyview::RegisterSequence("100 people", model, anyview::SimulateCrowd(100));
  anyview::RegisterSequence("1000 people", model, anyview::SimulateCrowd(1000));
  for (const std::filesystem::path path : std::span(argv, argc).subspan(2))
    anyview::RegisterSequence(path.filename(), model, anyview::ReadSweeps(path));
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
