#include <gmock/gmock.h>

#include <cmath>

#include "core/evaluate/sweep_evaluation.h"

namespace anyview {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

// Builds a sweep and its findings by hand. Boxes are 4 x 2 x 2 m, centered at z = 0.
class DetectionMatchingTest : public testing::Test {
 protected:
  static Box MakeBox(double x, double y) { return {{x, y, 0}, {4, 2, 2}}; }

  LabeledBox& AddBox(const std::string& label, double x, double y = 0) {
    sweep_.info.boxes.push_back({.label = label, .box = MakeBox(x, y), .point_count = 30});
    return sweep_.info.boxes.back();
  }

  // Adds `count` points at (x, y, 0), to `cluster` unless it is null.
  void AddPoints(size_t count, double x, double y, Cluster* cluster = nullptr) {
    for (size_t i = 0; i < count; ++i) {
      if (cluster != nullptr) cluster->rows.push_back(sweep_.cloud.size());
      sweep_.cloud.points.push_back({x, y, 0});
    }
  }

  Cluster& AddDetection(const std::string& label, float score, double x, double y = 0,
                        size_t point_count = 30) {
    findings_.verdicts.push_back({.ranking = {{label, 1}}});
    Cluster& cluster = findings_.scene.clusters.emplace_back();
    cluster.estimated_box = MakeBox(x, y);
    cluster.detection_score = score;
    AddPoints(point_count, x, y, &cluster);
    return cluster;
  }

  void MarkLastUnknown() { findings_.verdicts.back().MarkUnknown(UnknownReason::kClutter); }

  SweepMatches Match() const { return MatchDetections(sweep_, findings_, taxonomy_, options_); }

  // Returns a letter for each cluster: T or F for a true or false positive, and - for neither.
  std::string FormatOutcomes() const {
    std::string outcomes(findings_.verdicts.size(), '-');
    for (const DetectionRecord& detection : Match().detections)
      outcomes[detection.cluster_index] = detection.is_true_positive ? 'T' : 'F';
    return outcomes;
  }

  std::optional<MissCause> GetFirstCause() const { return Match().targets.at(0).miss_cause; }

  LabeledSweep sweep_;
  Findings findings_;
  Taxonomy taxonomy_ = MakeClassTaxonomy({"car", "ignore", "tram", "truck"});
  ScoringOptions options_;
};

auto HasBoxIndex(uint32_t index) { return Field(&TargetRecord::box_index, index); }

TEST_F(DetectionMatchingTest, TargetsHaveTwentyPointsWithinFiftyMeters) {
  AddBox("car", 10).point_count = 20;
  AddBox("car", 20).point_count = 19;
  AddBox("car", 30, 40);
  AddBox("car", 30, -40.1);
  AddBox("ignore", -10);
  EXPECT_THAT(Match().targets, ElementsAre(HasBoxIndex(0), HasBoxIndex(2)));
  options_ = {.min_point_count = 19, .max_range = 25};
  EXPECT_THAT(Match().targets, ElementsAre(HasBoxIndex(0), HasBoxIndex(1)));
}

TEST_F(DetectionMatchingTest, CountsReturnsIfThePointCountIsAbsent) {
  AddBox("car", 1).point_count.reset();
  AddPoints(19, 1, 0);
  AddPoints(5, 1, 1.1);
  AddPoints(5, 0, 0);  // No-returns.
  EXPECT_THAT(Match().targets, IsEmpty());
  AddPoints(1, 2.9, 0.9);
  EXPECT_EQ(Match().targets.at(0).point_count, 20);
}

TEST_F(DetectionMatchingTest, TheMarginIsHalfAMeter) {
  AddBox("car", 10);
  AddDetection("car", 0.9F, 12.51);
  AddDetection("car", 0.8F, 10, 1.51);
  AddDetection("car", 0.7F, 12.49, 1.49);
  EXPECT_EQ(FormatOutcomes(), "FFT");
}

TEST_F(DetectionMatchingTest, TheHighestScoreMatchesAndDuplicatesAreFalsePositives) {
  AddBox("car", 10);
  AddDetection("car", 0.6F, 10);
  AddDetection("car", 0.9F, 11);
  EXPECT_EQ(FormatOutcomes(), "FT");
}

TEST_F(DetectionMatchingTest, ReportedDetectionsMatchBeforeUnknownOnes) {
  AddBox("car", 10);
  AddDetection("car", 0.9F, 10);
  MarkLastUnknown();
  AddDetection("car", 0.2F, 11);
  EXPECT_EQ(FormatOutcomes(), "FT");
}

TEST_F(DetectionMatchingTest, MatchesTheNearestUnmatchedBox) {
  AddBox("car", 10, 0);
  AddBox("car", 10, 2);
  AddDetection("car", 0.9F, 10, 1.1);
  EXPECT_TRUE(Match().targets.at(0).miss_cause);
  EXPECT_FALSE(Match().targets.at(1).miss_cause);
  AddDetection("car", 0.8F, 10, 1.4);
  EXPECT_EQ(FormatOutcomes(), "TT");
}

TEST_F(DetectionMatchingTest, ExcludesNonTargetsIgnoreBoxesAndUnscoredDetections) {
  AddBox("car", 10).point_count = 3;
  AddBox("ignore", 20);
  AddDetection("car", 0.9F, 10);
  AddDetection("car", 0.8F, 10);  // A duplicate.
  AddDetection("car", 0.9F, 22.4);
  AddDetection("car", 0.9F, 51);
  AddDetection("pole", 0.9F, 30);
  AddDetection("car", 0.9F, 40, 0, 9);
  EXPECT_EQ(FormatOutcomes(), "-F----");
}

TEST_F(DetectionMatchingTest, TheLabeledRegionLimitsTargetsAndFalsePositives) {
  AddBox("car", 10, 7);   // 35°.
  AddBox("car", 10, -9);  // -42°.
  AddDetection("car", 0.9F, 20, 15);
  AddDetection("car", 0.9F, 20, 16);
  options_.region.azimuths = AzimuthRange{Radians(-38), Radians(38)};
  EXPECT_THAT(Match().targets, ElementsAre(HasBoxIndex(0)));
  EXPECT_EQ(FormatOutcomes(), "F-");
  sweep_.info.labeled_azimuths = std::exchange(options_.region.azimuths, std::nullopt);
  EXPECT_EQ(FormatOutcomes(), "F-");
}

TEST_F(DetectionMatchingTest, GroupsJoinClassesAndIgnoreOtherLabels) {
  AddBox("truck", 10);
  AddBox("tram", 20);
  AddDetection("car", 0.9F, 10);
  AddDetection("car", 0.9F, 20);
  EXPECT_EQ(FormatOutcomes(), "FF");
  taxonomy_ = MakeGroupTaxonomy();
  EXPECT_EQ(FormatOutcomes(), "T-");
}

TEST_F(DetectionMatchingTest, ComparesBoxesInTheSceneFrame) {
  // A pitch of 30° maps (20, 0, -10) to x = 20 cos 30° - 10 sin 30° = 12.32.
  findings_.scene.pose = {{0, 0, 19}, MakeQuaternionFromRollPitchYaw(0, Radians(30), 0)};
  AddBox("car", 20).box.centre.z = -10;
  AddDetection("car", 0.9F, 12.32);
  AddDetection("car", 0.8F, 40);  // In the sensor's frame, x = 40 cos 30° + 19 sin 30° = 44.14.
  const SweepMatches matches = Match();
  EXPECT_NEAR(matches.targets.at(0).footprint_iou, 1, 1e-3);
  EXPECT_EQ(matches.detections.at(0).range, 20);
  EXPECT_NEAR(matches.detections.at(1).range, 44.14, 0.01);
}

TEST_F(DetectionMatchingTest, MeasuresFootprintIouAndHeadingErrorModulo180) {
  AddBox("car", 10);
  AddDetection("car", 0.9F, 11);
  AddBox("car", 20).box.heading = Radians(85);
  AddDetection("car", 0.9F, 20).estimated_box.heading = Radians(-85);
  EXPECT_NEAR(Match().targets.at(0).footprint_iou, 6.0 / 10, 1e-9);
  EXPECT_NEAR(Match().targets.at(1).heading_error, 10, 1e-9);
}

TEST_F(DetectionMatchingTest, CauseIsGroundIfHalfOfThePointsAreUnclustered) {
  AddBox("car", 10);
  AddDetection("truck", 0.9F, 10);
  AddPoints(29, 10, 0);
  EXPECT_EQ(GetFirstCause(), MissCause::kWrongClass);
  AddPoints(1, 10, 0);
  EXPECT_EQ(GetFirstCause(), MissCause::kGround);
}

TEST_F(DetectionMatchingTest, CauseIsSplitIfNoClusterHasTwoThirds) {
  AddBox("car", 10);
  AddDetection("truck", 0.9F, 9);
  AddDetection("truck", 0.9F, 11, 0, 15);
  EXPECT_EQ(GetFirstCause(), MissCause::kWrongClass);
  AddDetection("truck", 0.9F, 10, 0, 1);
  EXPECT_EQ(GetFirstCause(), MissCause::kSplit);
}

TEST_F(DetectionMatchingTest, CauseIsMergedIfAThirdOfTheClusterIsOutside) {
  AddBox("car", 10);
  Cluster& cluster = AddDetection("truck", 0.9F, 10);
  AddPoints(15, 13, 0, &cluster);
  EXPECT_EQ(GetFirstCause(), MissCause::kWrongClass);
  AddPoints(1, 13, 0, &cluster);
  EXPECT_EQ(GetFirstCause(), MissCause::kMerged);
}

TEST_F(DetectionMatchingTest, CauseIsMergedIfTheClusterMatchesAnotherBox) {
  AddBox("car", 10, 0);
  AddBox("car", 10, 2);
  AddDetection("car", 0.9F, 10).estimated_box.centre.y = 1.2;
  EXPECT_EQ(GetFirstCause(), MissCause::kMerged);
}

TEST_F(DetectionMatchingTest, CauseIsRejectedIfTheClusterIsUnknownOrTooSmall) {
  AddBox("car", 10);
  AddDetection("car", 0.4F, 10);
  MarkLastUnknown();
  AddBox("car", 20);
  AddDetection("car", 0.9F, 20, 0, 9);
  EXPECT_EQ(FormatOutcomes(), "T-");
  EXPECT_EQ(GetFirstCause(), MissCause::kRejected);
  EXPECT_EQ(Match().targets.at(1).miss_cause, MissCause::kRejected);
}

TEST_F(DetectionMatchingTest, CauseIsLocalizationIfOnlyTheEstimatedBoxIsWrong) {
  AddBox("car", 10);
  AddDetection("car", 0.9F, 10).estimated_box.centre.y = 1.6;
  EXPECT_EQ(GetFirstCause(), MissCause::kLocalization);
}

DetectionRecord MakeDetectionRecord(float score, bool is_true_positive, double range = 5,
                                    bool is_reported = true) {
  return {.range = range,
          .score = score,
          .is_true_positive = is_true_positive,
          .is_reported = is_reported};
}

TEST(DetectionMetricsTest, MatchesHandComputedValues) {
  // By score: T F F T T, of which the last is unknown. There are 4 targets.
  const std::vector<SweepMatches> sweeps = {
      {{{.range = 5, .footprint_iou = 0.5, .heading_error = 2},
        {.range = 10, .miss_cause = MissCause::kRejected}},
       {MakeDetectionRecord(0.6F, true), MakeDetectionRecord(0.7F, false, 25),
        MakeDetectionRecord(0.3F, true, 10, false)}},
      {{{.range = 50, .footprint_iou = 0.8, .heading_error = 6},
        {.range = 5, .miss_cause = MissCause::kSplit}},
       {MakeDetectionRecord(0.9F, true, 50), MakeDetectionRecord(0.8F, false)}}};
  const DetectionSummary summary = SummarizeDetections(sweeps, MakeGroupTaxonomy(), 50);
  ASSERT_EQ(summary.categories.size(), 1);
  const auto& [name, metrics, bands] = summary.categories[0];
  EXPECT_EQ(name, "vehicle");
  EXPECT_EQ(metrics.target_count, 4);
  EXPECT_EQ(metrics.false_positive_count, 2);
  // The precision of 2/4 at the second true positive is interpolated to 3/5.
  EXPECT_DOUBLE_EQ(*metrics.average_precision, (1 + 0.6 + 0.6) / 4);
  EXPECT_EQ(metrics.precision, 0.5);
  EXPECT_EQ(metrics.recall, 0.5);
  EXPECT_EQ(metrics.f1, 0.5);
  EXPECT_DOUBLE_EQ(*metrics.median_footprint_iou, 0.65);
  EXPECT_EQ(metrics.median_heading_error, 4);
  EXPECT_THAT(metrics.miss_counts, ElementsAre(0, 1, 0, 1, 0, 0));

  ASSERT_EQ(bands.size(), 4);
  EXPECT_EQ(bands[0].metrics.average_precision, 0.25);
  EXPECT_EQ(bands[1].metrics.average_precision, 1);
  EXPECT_EQ(bands[1].metrics.recall, 0);
  EXPECT_EQ(bands[1].metrics.precision, std::nullopt);
  EXPECT_EQ(bands[2].metrics.recall, std::nullopt);
  EXPECT_EQ(bands[2].metrics.precision, 0);
  EXPECT_EQ(bands[3].min_range, 30);
  EXPECT_EQ(bands[3].max_range, 50);
  EXPECT_EQ(bands[3].metrics.f1, 1);
}

TEST(DetectionMetricsTest, CalibrationUsesTenEqualCountBinsAboveOneTenth) {
  SweepMatches sweep{.targets = {{}}};
  EXPECT_EQ(SummarizeDetections({&sweep, 1}, MakeGroupTaxonomy(), 50).calibration_error,
            std::nullopt);
  // Five bins with scores of 0.75 and 2 true positives, and five with 0.375 and 1 of 2.
  for (int i = 0; i < 10; ++i) {
    sweep.detections.push_back(MakeDetectionRecord(0.75F, true));
    sweep.detections.push_back(MakeDetectionRecord(0.375F, i % 2 == 0, 5, false));
    sweep.detections.push_back(MakeDetectionRecord(0.1F, true));
    sweep.detections.push_back({.category = 1, .score = 0.9F});  // The category has no target.
  }
  const DetectionSummary summary = SummarizeDetections({&sweep, 1}, MakeGroupTaxonomy(), 50);
  EXPECT_THAT(summary.reliability_bins,
              testing::AllOf(testing::SizeIs(10),
                             testing::Each(Field(&ReliabilityBin::detection_count, 2))));
  EXPECT_EQ(summary.calibration_error, (0.25 + 0.125) / 2);
}

TEST(DetectionErrorTest, SelectsTheLargestMissesAndTheHighestReportedFalsePositives) {
  const std::vector<SweepMatches> sweeps = {
      {{{.point_count = 30, .miss_cause = MissCause::kSplit},
        {.point_count = 99, .miss_cause = MissCause::kGround},
        {.point_count = 98}},
       {MakeDetectionRecord(0.5F, false), MakeDetectionRecord(0.9F, false, 5, false)}},
      {{{.point_count = 20, .miss_cause = MissCause::kSplit},
        {.point_count = 40, .miss_cause = MissCause::kSplit}},
       {MakeDetectionRecord(0.75F, false), MakeDetectionRecord(0.9F, true)}}};
  const auto is_error = [](size_t sweep_index, double severity) {
    return testing::AllOf(Field(&DetectionError::sweep_index, sweep_index),
                          Field(&DetectionError::severity, severity));
  };
  EXPECT_THAT(SelectWorstErrors(sweeps, MissCause::kSplit, 2),
              ElementsAre(is_error(1, 40), is_error(0, 30)));
  EXPECT_THAT(SelectWorstErrors(sweeps, std::nullopt, 5),
              ElementsAre(is_error(1, 0.75), is_error(0, 0.5)));
}

}  // namespace
}  // namespace anyview
