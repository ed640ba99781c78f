// Long runs of the tracker on simulated traffic.
// usage: traffic-study counts SECONDS SEED MODEL...   crossings by class, with one and two sensors
//        traffic-study soak SWEEP_COUNT SEED MODEL    resident memory and checkpoint size

#include <fmt/format.h>
#include <sys/resource.h>

#include <span>

#include "core/anyview.h"
#include "tests/support/traffic.h"

namespace anyview {
namespace {

void CountCrossings(int seconds, uint64_t seed, std::span<char*> model_paths) {
  struct Run {
    std::string name;
    size_t sensor_count;
    Tracker tracker;
    std::map<std::string, int> counts;
  };
  std::vector<Run> runs;
  for (const char* path : model_paths) {
    const auto model = LoadModel(path).value();
    for (const size_t sensor_count : {1, 2}) {
      runs.push_back({fmt::format("{}, {} sensor(s)", model->name, sensor_count), sensor_count,
                      Tracker::Create(model, MakeTrafficSite()).value()});
    }
  }
  const auto traffic = world::GenerateTraffic({.duration = static_cast<double>(seconds)}, seed);
  TrueCrossingCounter truth;
  for (int step = 0; step < 10 * seconds; ++step) {
    world::SimulatedSweep first = world::RenderTraffic(*traffic, step / 10.0, 0);
    truth.AddSweep(first);
    const Sweep single = MakePosedSweep(std::move(first));
    Sweep both = MakePosedSweep(world::RenderTraffic(*traffic, step / 10.0, 1));
    both.chunks.push_back(single.chunks[0]);
    for (Run& run : runs) {
      const TrackUpdate update = run.tracker.Update(run.sensor_count == 1 ? single : both).value();
      for (const TrackEvent& event : update.events) ++run.counts[event.label];
    }
  }
  const auto print_counts = [](std::string_view name, const std::map<std::string, int>& counts) {
    fmt::print("{:24}", name);
    for (const auto& [label, count] : counts) fmt::print(" {} {:4}", label, count);
    fmt::print("\n");
  };
  print_counts("true", truth.counts);
  for (const Run& run : runs) print_counts(run.name, run.counts);
}

// Repeats one period of the signal, with advancing timestamps.
void SoakTracker(int sweep_count, uint64_t seed, const char* model_path) {
  constexpr int kPeriod = 400;
  const auto traffic = world::GenerateTraffic(MakeTrafficOptions(16, 2, kPeriod / 10.0), seed);
  std::vector<Sweep> sweeps(kPeriod);
  for (int i = 0; i < kPeriod; ++i)
    sweeps[i] = MakePosedSweep(world::RenderTraffic(*traffic, i / 10.0));
  Tracker tracker = Tracker::Create(LoadModel(model_path).value(), MakeTrafficSite()).value();
  size_t event_count = 0;
  for (int i = 1; i <= sweep_count; ++i) {
    sweeps[i % kPeriod].timestamp = i / 10.0;
    event_count += tracker.Update(sweeps[i % kPeriod]).value().events.size();
    if (i % std::max(1, sweep_count / 5) != 0) continue;
    const std::string checkpoint = tracker.SaveCheckpoint();
    Tracker::Create(LoadModel(model_path).value(), MakeTrafficSite(), checkpoint).value();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("{:7} sweeps {:6} events; peak resident {} kB, checkpoint {} B\n", i, event_count,
               usage.ru_maxrss, checkpoint.size());
  }
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  const int length = std::stoi(argv[2]);
  const uint64_t seed = std::stoul(argv[3]);
  if (std::string_view(argv[1]) == "soak") {
    anyview::SoakTracker(length, seed, argv[4]);
  } else {
    anyview::CountCrossings(length, seed, std::span(argv, argc).subspan(4));
  }
  return 0;
}
