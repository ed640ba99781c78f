// Writes seed inputs for the model, wire and checkpoint fuzzers: write_seeds CORPUS_DIRECTORY

#include <filesystem>

#include "core/io/files.h"
#include "core/io/model/stored_model.h"
#include "core/methods/histogram/histogram_method.h"
#include "tests/fuzz/checkpoint_scene.h"
#include "tests/support/small_model.h"
#include "wire/conversions.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::filesystem::path corpus = argv[1];
  absl::Status status = anyview::WriteFile(
      corpus / "model/upright", anyview::SerializeModel(anyview::SmallModel()).SerializeAsString());
  anyview::Model templates = anyview::SmallModel();
  templates.method = std::make_shared<anyview::HistogramMethod>(
      anyview::HistogramConfig{.feature = anyview::HistogramConfig::Feature::kAlignedSeparation,
                               .bins = {2, 4}},
      anyview::TemplateClassifier{.templates = {{{1, 0}, {0, 0}, {{1, 0}}}, {{0, 1}, {0, 0}}}});
  status.Update(anyview::WriteFile(corpus / "model/templates",
                                   anyview::SerializeModel(templates).SerializeAsString()));
  anyview::PointCloud cloud{.origin = {1, 2, 3}, .pose = anyview::Pose{}};
  anyview::Random random(1);
  for (int i = 0; i < 80; ++i) {
    cloud.points.push_back(
        {random.SampleUniform(), random.SampleUniform(), random.SampleUniform()});
    cloud.intensity.push_back(1);
  }
  for (const char* name : {"wire/raw", "wire/floats"}) {
    anyview::v1::Points message;
    anyview::ToMessage(cloud, message);
    status.Update(anyview::WriteFile(corpus / name, message.SerializeAsString()));
    anyview::RoundToFloats(cloud);
  }
  anyview::Tracker tracker = anyview::CreateFuzzedTracker({}).value();
  for (int step = 0; step < anyview::kFuzzedSweepCount; ++step) {
    status.Update(tracker.Update(anyview::MakeFuzzedSweep(step)).status());
    const std::string checkpoint = tracker.SaveCheckpoint();
    // Without the checksum, which the fuzzer appends.
    status.Update(anyview::WriteFile(corpus / "checkpoint" / std::to_string(step),
                                     checkpoint.substr(0, checkpoint.size() - 32)));
  }
  return status.ok() ? 0 : 1;
}
