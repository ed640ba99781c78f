#include "core/train/train.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/io/model/model_file.h"
#include "core/methods/registry.h"
#include "core/recognize/session.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

using ::testing::HasSubstr;

class TrainEachMethodTest : public ::testing::TestWithParam<const MethodRegistration*> {
 protected:
  // Reduced sizes keep training fast.
  TrainOptions options_{
      .method = std::string(GetParam()->name), .cell_cap = 256, .upright = {.view_count = 300}};
};

TEST_P(TrainEachMethodTest, DependsOnTheSeedButNotOnTheThreadCount) {
  std::vector<Example> examples = SampleScanExamples("person", 2);
  examples.push_back(SampleExamples({"car"})[0]);
  const std::string expected = EncodeModel(TrainOn(examples, options_, 1).value());
  EXPECT_TRUE(EncodeModel(TrainOn(examples, options_, 3).value()) == expected);
  options_.seed = 2;
  EXPECT_FALSE(EncodeModel(TrainOn(examples, options_).value()) == expected);
}

TEST_P(TrainEachMethodTest, OneClassConfidenceSeparatesTheClassFromOtherObjects) {
  const bool needs_surface = GetParam()->traits.needs_complete_surface;
  options_.cell_cap = needs_surface ? 512 : 1024;
  const auto make_cloud = [&](std::string_view label, uint64_t seed) {
    if (!needs_surface) return SampleScan(label, seed);
    const Mesh mesh = SampleMesh(label, seed);
    return ConvertToPointCloud({{.points = mesh.vertices}, mesh.triangles}, true).value();
  };
  std::vector<Example> cars(10, {.label = "car"});
  for (size_t i = 0; i < cars.size(); ++i) cars[i].shape.cloud = make_cloud("car", i);
  const std::string file = EncodeModel(TrainOn(cars, options_).value());
  const auto model = std::make_shared<const Model>(DecodeModel(file).value());
  const auto compute_mean_confidence = [&](std::string_view label) {
    float sum = 0;
    for (uint64_t seed = 100; seed < 110; ++seed) {
      const float confidence = Classify(model, make_cloud(label, seed)).value().confidence();
      EXPECT_LT(confidence, 1);
      sum += confidence;
    }
    return sum / 10;
  };
  EXPECT_GT(compute_mean_confidence("car"), 0.6);
  EXPECT_LT(compute_mean_confidence("person"), 0.4);
}

INSTANTIATE_TEST_SUITE_P(Registry, TrainEachMethodTest,
                         ::testing::ValuesIn(GetRegisteredMethods().begin(),
                                             GetRegisteredMethods().end()),
                         [](const auto& test) { return FormatTestName(test.param->name); });

TEST(TrainTest, TrainsOnASingleExample) {
  const Model model =
      TrainOn(SampleScanExamples("car", 1), {.upright = {.view_count = 300}}).value();
  EXPECT_TRUE(Validate(model).ok());
  EXPECT_TRUE(Classify(std::make_shared<Model>(model), SampleScan("person")).value().unknown);
}

TEST(TrainTest, OneClassVhogIgnoresTheNetworkOption) {
  TrainOptions options{.method = kVhogMethodName, .cell_cap = 256, .calibrate = false};
  options.vhog.layout.grid_size = 10;
  const std::string expected = EncodeModel(TrainOn(SampleExamples({"car"}), options).value());
  options.vhog.reduction.head = ReducedOptions::Head::kNetwork;
  EXPECT_TRUE(EncodeModel(TrainOn(SampleExamples({"car"}), options).value()) == expected);
}

TEST(TrainTest, RejectsAnUnknownMethod) {
  EXPECT_THAT(GetMessage(Validate(TrainOptions{.method = "pointnet"})),
              HasSubstr("upright, separation"));
}

TEST(TrainTest, RejectsOptionsOfAnotherMethod) {
  const std::vector<std::pair<TrainOptions, std::string>> cases = {
      {{.method = "vhog", .upright = {.use_intensity = true}}, "MISPLACED_INTENSITY"},
      {{.method = "range", .histogram = {.norm = 1}}, "MISPLACED_NORM"},
      {{.histogram = {.align_to_sensor = true}}, "MISPLACED_HISTOGRAM_OPTION"},
      {{.whole_shape = {.aligned = true}}, "MISPLACED_ALIGNED"},
      {{.method = "any-pose", .vhog = {.layout = {.grid_size = 20}}}, "MISPLACED_VHOG_OPTION"},
      {{.method = "vhog", .lattice_step = 0.1}, "MISPLACED_SCAN_OPTION"},
      {{.method = "vhog", .render_clouds = true}, "MISPLACED_SCAN_OPTION"},
      {{.method = "any-pose", .sensor = {.pixel = 0.2}}, "MISPLACED_SCAN_OPTION"}};
  for (const auto& [options, reason] : cases) EXPECT_EQ(GetReason(Validate(options)), reason);
  EXPECT_TRUE(Validate({.method = "separation", .histogram = {.norm = 1}}).ok());
  EXPECT_TRUE(Validate({.method = "any-pose", .whole_shape = {.aligned = true}}).ok());
}

TEST(TrainTest, RejectsLabelsThatDifferOnlyByCase) {
  std::vector<Example> examples = SampleScanExamples("car", 2);
  examples[0].label = "Äpfel";
  examples[1].label = "äpfel";
  EXPECT_THAT(GetMessage(TrainOn(examples).status()), HasSubstr("differ only by case"));
  examples[0].label = examples[1].label = "Car";
  EXPECT_THAT(
      GetMessage(AddClasses(*SampleModel(kRangeMethodName), GetPointers(examples), {}).status()),
      HasSubstr("'car' and 'Car' differ only by case"));
}

TEST(TrainTest, RejectsEditingJointlyFittedClasses) {
  EXPECT_THAT(
      GetMessage(RemoveClasses(*SampleModel(), std::vector<std::string>{"bus"}, 0.05).status()),
      HasSubstr("train it again"));
}

}  // namespace
}  // namespace anyview
