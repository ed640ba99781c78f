// Times the classification of a data set on one core, and PCL's descriptors without a classifier.
// usage: verdict-benchmark MODEL DATASET [COLUMNS UP] [BENCHMARK_FLAG...]

#include "core/anyview.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/dataset/dataset.h"
#include "tests/benchmark/harness.h"
#include "tests/benchmark/pcl_peer.h"

namespace anyview {
namespace {

void RunVerdictBenchmarks(const std::shared_ptr<const Model>& model,
                          const std::vector<PointCloud>& clouds) {
  const auto classify_all = [&] {
    return std::ranges::count_if(
        clouds, [&](const PointCloud& cloud) { return Classify(model, cloud).ok(); });
  };
  const PclDescriptors pcl = PrepareDescriptors(clouds);
  // Short measurements are noisier, so they get more repetitions.
  RegisterOperation("anyview", 20, classify_all,
                    {{"objects", static_cast<double>(clouds.size())},
                     {"verdicts", static_cast<double>(classify_all())}});
  RegisterOperation("PCL GASD", 20, pcl.gasd);
  RegisterOperation("PCL VFH with normals", 3, pcl.vfh);
  RegisterOperation("PCL ESF", 3, pcl.esf);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 3 && argc != 5) return 2;
  anyview::ReadOptions options;
  if (argc == 5) {
    options = {.columns = anyview::ParseColumns(argv[3]).value(),
               .up = anyview::ParseUpAxis(argv[4]).value()};
  }
  const std::vector<anyview::DatasetEntry> entries = anyview::ListDataset(argv[2]).value();
  std::vector<anyview::PointCloud> clouds;
  clouds.reserve(entries.size());
  for (const anyview::DatasetEntry& entry : entries)
    clouds.push_back(anyview::ReadShape(entry.path, entry.OverrideOptions(options)).value().cloud);
  anyview::RunVerdictBenchmarks(anyview::LoadModel(argv[1]).value(), clouds);
  return 0;
}
