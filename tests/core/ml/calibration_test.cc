#include "core/ml/calibration.h"

#include <gtest/gtest.h>

#include <cmath>

namespace anyview {
namespace {

TEST(CalibrationTest, FitsConfidenceToAccuracyAndThresholdToQuantile) {
  std::vector<HeldOutScores> held_out(1000);
  for (size_t i = 0; i < held_out.size(); ++i)
    held_out[i] = {{.classes = {1, 0}, .familiarity = static_cast<float>(i)},
                   i % 10 == 0 ? 1U : 0U};
  const Calibration calibration = FitCalibration(held_out, 0.05);
  EXPECT_NEAR(ComputeSoftmax(held_out[0].scores.classes, calibration.inverse_temperature)[0], 0.9,
              0.005);
  EXPECT_EQ(calibration.unknown_threshold, 50);
}

TEST(CalibrationTest, BaselineRemovesDependenceOnCellCount) {
  std::vector<HeldOutScores> held_out;
  for (size_t cell_count = 10; cell_count < 1000; ++cell_count)
    held_out.push_back(
        {{.classes = {0.7F}, .familiarity = 0.7F + std::log(static_cast<float>(cell_count))},
         0,
         cell_count});
  const Calibration calibration{.familiarity_baseline = FitFamiliarityBaseline(held_out)};
  for (const HeldOutScores& example : {held_out.front(), held_out.back()})
    EXPECT_NEAR(calibration.NormalizeFamiliarity(example.scores, example.cell_count).familiarity,
                0.7, 0.05);
}

TEST(CalibrationTest, EarlyScoresAverageBothOutputs) {
  const Calibration calibration{.early_gain = 2, .early_offset = 10};
  const Scores scores =
      calibration.ComputeEarlyScores({.classes = {1, 0}, .familiarity = 4, .early = {0, 3}});
  EXPECT_EQ(scores.classes, (std::vector<float>{1, 3}));
  EXPECT_EQ(scores.familiarity, 3 + 1 + 10);
}

}  // namespace
}  // namespace anyview
