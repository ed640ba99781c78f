// Times FindObjects and Tracker on sweeps in memory, as the baseline of the Python module. Prints
// a line for each call: its name, the sweep's index, the result's size and the CPU seconds.
// usage: embedding-benchmark SWEEP...

#include <ctime>

#include "core/anyview.h"
#include "core/io/cloud/shape_file.h"

int main(int argc, char** argv) {
  const auto model = anyview::LoadBuiltInModel().value();
  std::vector<anyview::Sweep> sweeps;
  sweeps.reserve(argc);
  for (const char* path : std::span(argv, argc).subspan(1)) {
    anyview::PointCloud cloud = anyview::ReadShape(path, {}).value().cloud;
    sweeps.push_back({static_cast<double>(sweeps.size()) / 10, {std::move(cloud)}});
  }
  const auto time_calls = [&](std::string_view name, const auto& count_objects) {
    for (size_t i = 0; i < sweeps.size(); ++i) {
      const std::clock_t start = std::clock();
      const size_t object_count = count_objects(sweeps[i]);
      const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      fmt::print("{} {} {} {}\n", name, i, object_count, seconds);
    }
  };
  time_calls("find_objects", [&](const anyview::Sweep& sweep) {
    return FindObjects(model, sweep.chunks[0]).value().verdicts.size();
  });
  anyview::Tracker tracker = anyview::Tracker::Create(model).value();
  time_calls("Tracker", [&](const anyview::Sweep& sweep) {
    return tracker.Update(sweep).value().tracks.size();
  });
  return 0;
}
