#include "core/evaluate/metrics.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(ConfusionMatrixTest, MatchesClosedFormMetrics) {
  ConfusionMatrix matrix;
  for (const auto& [true_label, predicted_label] :
       {std::pair{"a", "a"}, {"a", "a"}, {"a", "b"}, {"b", "b"}, {"b", ""}, {"b", "c"}, {"a", "a"}})
    matrix.Add(true_label, predicted_label);
  const std::vector<ClassMetrics> classes = matrix.ComputeClassMetrics();
  ASSERT_EQ(classes.size(), 3);
  EXPECT_DOUBLE_EQ(classes[0].recall, 0.75);
  EXPECT_DOUBLE_EQ(classes[1].precision, 0.5);
  EXPECT_EQ(classes[2].object_count, 0);
  EXPECT_DOUBLE_EQ(matrix.ComputeAccuracy(), 4.0 / 7);
  EXPECT_DOUBLE_EQ(matrix.ComputeMacroF1(), (6.0 / 7 + 0.4) / 2);
  EXPECT_DOUBLE_EQ(matrix.ComputeWeightedF1(), (4 * 6.0 / 7 + 3 * 0.4) / 7);
}

TEST(ConfusionMatrixTest, ReportsZeroWithoutObjects) {
  EXPECT_EQ(ConfusionMatrix().ComputeAccuracy(), 0);
  EXPECT_EQ(ConfusionMatrix().ComputeMacroF1(), 0);
}

TEST(CalibrationErrorTest, CancelsResidualsOnlyWithinABin) {
  EXPECT_DOUBLE_EQ(ComputeExpectedCalibrationError({{0.9, true}, {0.6, false}}), 0.35);
  std::vector<Prediction> calibrated(20);
  for (size_t i = 0; i < calibrated.size(); ++i) calibrated[i] = {0.5, i % 2 == 0};
  EXPECT_EQ(ComputeExpectedCalibrationError(calibrated), 0);
}

}  // namespace
}  // namespace anyview
