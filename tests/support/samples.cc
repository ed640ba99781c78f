#include "tests/support/samples.h"

#include <algorithm>
#include <map>
#include <ostream>

#include "core/io/model/model_file.h"
#include "core/simulate/sample_shapes.h"

namespace anyview {

Mesh SampleMesh(std::string_view label, uint64_t seed) {
  Random random(seed);
  return std::ranges::find(GetSampleShapes(), label, &SampleShape::label)->make_mesh(random);
}

std::vector<Example> SampleExamples(const std::vector<std::string>& labels) {
  std::vector<Example> examples;
  for (const std::string& label : labels) {
    const Mesh mesh = SampleMesh(label);
    examples.push_back({label, label, {{.points = mesh.vertices}, mesh.triangles}});
  }
  return examples;
}

PointCloud SampleScan(std::string_view label, uint64_t seed) {
  Random random(seed, 7);
  const MountedLidar lidar{.lidar = {.lowest_beam = -20, .highest_beam = 15},
                           .range = random.SampleUniform(9, 16)};
  PointCloud scan =
      ScanMesh(SampleMesh(label, seed), random.SampleUniform(0, 360), {lidar}, random);
  for (size_t i = 0; i < scan.size(); ++i)
    scan.intensity.push_back(static_cast<float>(random.SampleIndex(100)));
  return scan;
}

std::vector<Example> SampleScanExamples(const std::string& label, int count) {
  std::vector<Example> examples;
  examples.reserve(count);
  for (int i = 0; i < count; ++i)
    examples.push_back({label + std::to_string(i), label, {SampleScan(label, i)}});
  return examples;
}

std::vector<const Example*> GetPointers(const std::vector<Example>& examples) {
  std::vector<const Example*> pointers(examples.size());
  std::ranges::transform(examples, pointers.begin(),
                         [](const Example& example) { return &example; });
  return pointers;
}

absl::StatusOr<Model> TrainOn(const std::vector<Example>& examples, TrainOptions options,
                              int threads) {
  options.upright.view_count = std::min<size_t>(options.upright.view_count, 3000);
  return Train(GetPointers(examples), options, {threads});
}

std::shared_ptr<const Model> SampleModel(const std::string& method) {
  static std::map<std::string, std::shared_ptr<const Model>> models;
  std::shared_ptr<const Model>& cached = models[method];
  if (!cached) {
    Model model = *LoadModel(ANYVIEW_SAMPLE_MODEL_DIRECTORY "/" + method + ".anyview").value();
    model.name.clear();
    model.version.clear();
    cached = std::make_shared<const Model>(std::move(model));
  }
  return cached;
}

std::string FormatTestName(std::string_view text) {
  std::string name(text);
  std::ranges::replace(name, '-', '_');
  return name;
}

std::vector<PointCloud> ShuffleAndChunk(const PointCloud& cloud, Random& random) {
  const PointCloud shuffled = SelectRows(cloud, random.SamplePermutation(cloud.size()));
  const size_t size_limit = 2 + random.SampleIndex(cloud.size() + 1);
  std::vector<PointCloud> chunks;
  for (size_t first = 0; first < cloud.size(); first += chunks.back().size()) {
    chunks.push_back(SliceRows(shuffled, first, random.SampleIndex(size_limit)));
  }
  return chunks;
}

void PrintTo(const Verdict& verdict, std::ostream* out) {
  *out << verdict.label() << ' ' << std::hexfloat << verdict.confidence() << " of "
       << verdict.points_used << " points";
}

}  // namespace anyview
