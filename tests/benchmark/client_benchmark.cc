// Times the C++ client on whole objects, through Classify and through a stream.
// usage: client-benchmark HOST:PORT MODEL FILE... [BENCHMARK_FLAG...]

#include "client/client.h"
#include "client/recognition_stream.h"
#include "core/io/cloud/shape_file.h"
#include "tests/benchmark/harness.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 4) return 2;
  std::vector<anyview::PointCloud> clouds;
  clouds.reserve(argc);
  for (const char* path : std::span(argv, argc).subspan(3))
    clouds.push_back(anyview::ReadShape(path, {}).value().cloud);
  const anyview::ModelChoice model{argv[2]};
  const anyview::Client client(argv[1]);
  anyview::RegisterOperation("unary", 3, [&] { client.Classify(model, clouds).value(); });
  anyview::RegisterOperation("stream", 3, [&] {
    anyview::RecognitionStream stream(argv[1], model, [](const auto&, const auto&) {});
    for (const anyview::PointCloud& cloud : clouds) stream.Send("object", cloud, {.last = true});
  });
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
