// Times in-process classification of all files on one core, as a mean over at least 1 s.
// usage: library-benchmark MODEL FILE... [BENCHMARK_FLAG...]

#include "core/anyview.h"
#include "core/io/cloud/shape_file.h"
#include "tests/benchmark/harness.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 3) return 2;
  const auto model = anyview::LoadModel(argv[1]).value();
  std::vector<anyview::PointCloud> clouds;
  clouds.reserve(argc);
  for (const char* path : std::span(argv, argc).subspan(2))
    clouds.push_back(anyview::ReadShape(path, {}).value().cloud);
  const auto classify_all = [&] {
    return std::ranges::count_if(clouds,
                                 [&](const auto& cloud) { return Classify(model, cloud).ok(); });
  };
  const auto verdict_count = static_cast<double>(classify_all());
  anyview::RegisterOperation("classify", 1, classify_all, {{"verdicts", verdict_count}})
      ->MinTime(1);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
