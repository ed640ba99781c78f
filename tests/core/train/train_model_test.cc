#include "core/train/train_model.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/io/model/model_file.h"
#include "core/recognize/detector_model.h"
#include "core/simulate/street.h"
#include "core/train/simulated_sweeps.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

// A car and a person, whose boxes are on lines 2 and 3.
LabeledSweep MakeTwoObjectSweep(size_t index) {
  Random random(index);
  LabeledSweep sweep{{.name = "sweep.bin", .is_labeled = true}};
  std::vector scene = {MakeBlock({{-30, -30, -1}, {30, 30, 0}})};
  for (const auto& [label, position] : {std::pair("car", Vec3{9, 4, 0}), {"person", {-5, 3, 0}}}) {
    const Bounds bounds = ComputeBounds(
        scene.emplace_back(PlaceSampleShape(label, position, 0, random)).mesh.vertices);
    sweep.info.boxes.push_back({label,
                                {bounds.centre() - Vec3{0, 0, 1.8}, bounds.size()},
                                "",
                                fmt::format("boxes.csv: line {}", scene.size())});
  }
  sweep.cloud = SimulateSweep(scene, {.beams = 32, .highest_beam = 5, .angular_step = 0.4},
                              {{0, 0, 1.8}}, random);
  return sweep;
}

absl::StatusOr<Model> TrainBriefly(const TrainingData& data, bool with_detector, int threads = 1,
                                   const SkipHandler& on_skip = {}) {
  TrainOptions options{.calibrate = false};
  options.upright.view_count = 100;
  return TrainModel(data, options, {.enabled = with_detector, .effort = 0.01}, {threads}, on_skip);
}

TEST(TrainModelTest, GivesTheSameFormat2FileWithAnyThreadCount) {
  const TrainingData data{.sweeps = {3, MakeTwoObjectSweep}};
  const std::string bytes = EncodeModel(TrainBriefly(data, true).value());
  EXPECT_TRUE(bytes == EncodeModel(TrainBriefly(data, true, 3).value()));
  EXPECT_EQ(bytes[8], 2);
  Model model = DecodeModel(bytes).value();
  EXPECT_TRUE(EncodeModel(model) == bytes);

  DetectorModel truncated = *model.detector;
  truncated.refinement_network.layers[3].weights.pop_back();
  model.detector = std::make_shared<const DetectorModel>(truncated);
  EXPECT_THAT(GetMessage(DecodeModel(EncodeModel(model)).status()),
              ::testing::HasSubstr("detector networks"));
  model.detector = nullptr;
  EXPECT_EQ(EncodeModel(model)[8], 1);
}

TEST(TrainModelTest, LeavesOutClutterLabelsAndBoxesOutsideTheRegion) {
  for (const TrainingData& data :
       {TrainingData{.sweeps = {2, MakeTwoObjectSweep}, .clutter_labels = {"person"}},
        TrainingData{.sweeps = {2, MakeTwoObjectSweep}, .region = {.azimuths = {{-1, 1}}}}}) {
    EXPECT_THAT(TrainBriefly(data, false).value().classes,
                ::testing::ElementsAre(::testing::Field(&ObjectClass::label, "car")));
  }
}

TEST(TrainModelTest, NamesTheRowOfAMisplacedBoxAndOfAClassWithoutPoints) {
  const auto move_person = [](const Vec3& center) {
    return TrainingData{.sweeps = {1, [=](size_t index) {
                                     LabeledSweep sweep = MakeTwoObjectSweep(index);
                                     sweep.info.boxes[1].box.centre = center;
                                     return sweep;
                                   }}};
  };
  EXPECT_THAT(GetMessage(TrainBriefly(move_person({400, 1200, 0}), false).status()),
              ::testing::StartsWith("boxes.csv: line 3: the box at (400.0, 1200.0, 0.0)"));
  std::vector<std::string> skipped;
  const auto on_skip = [&](const Example& example, const absl::Status& error) {
    skipped.push_back(example.name + ": " + GetMessage(error));
  };
  EXPECT_EQ(TrainBriefly(move_person({0, -9, 0}), false, 1, on_skip).value().classes.size(), 1);
  EXPECT_THAT(skipped, ::testing::ElementsAre(::testing::StartsWith(
                           "boxes.csv: line 3: none of the 1 boxes of class 'person'")));
}

TEST(SweepSimulatorTest, MatchesKindsByNameAndThenByShape) {
  const std::vector<std::string> labels = {"Person", "Lieferwagen"};
  const SweepSimulator by_name(labels);
  EXPECT_TRUE(by_name.HasKindOf(0));
  EXPECT_FALSE(by_name.HasKindOf(1));

  Model renamed = *LoadModel("models/road.anyview").value();
  std::vector<std::string> new_labels;
  new_labels.reserve(renamed.classes.size());
  for (ObjectClass& object_class : renamed.classes)
    new_labels.push_back(object_class.label += "-2");
  SweepSimulator by_shape(new_labels);
  by_shape.MatchKindsByShape(std::make_shared<const Model>(renamed), 1, {});
  for (size_t c = 0; c < new_labels.size(); ++c)
    EXPECT_TRUE(by_shape.HasKindOf(c)) << new_labels[c];
}

}  // namespace
}  // namespace anyview
