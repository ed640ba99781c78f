#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/io/model/model_file.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

using Labels = std::vector<std::string>;

TEST(HistogramTrainerTest, AddingAndRemovingAClassEqualsRetraining) {
  for (const char* method : {kSeparationMethodName, kRangeMethodName}) {
    const TrainOptions options{.method = method,
                               .sensor = {.pixel = 0.2},
                               .histogram = {.decision_rule = DecisionRule::kJensenShannon}};
    const Model one_class = TrainOn(SampleExamples({"car"}), options).value();
    const Model two_classes = TrainOn(SampleExamples({"bus", "car"}), options).value();
    const std::vector bus = SampleExamples({"bus"});
    EXPECT_TRUE(EncodeModel(AddClasses(one_class, GetPointers(bus), {}).value()) ==
                EncodeModel(two_classes));
    EXPECT_TRUE(EncodeModel(RemoveClasses(two_classes, Labels{"bus"}, 0.05).value()) ==
                EncodeModel(one_class));
  }
}

TEST(HistogramTrainerTest, RejectsRemovingAMissingClassOrAllClasses) {
  const auto get_error = [](const Labels& labels) {
    return GetMessage(RemoveClasses(*SampleModel(kRangeMethodName), labels, 0.05).status());
  };
  EXPECT_THAT(get_error({"tram"}), ::testing::HasSubstr("no class 'tram'"));
  EXPECT_THAT(get_error({"bus", "car", "person", "van"}), ::testing::HasSubstr("all of a model's"));
}

TEST(HistogramTrainerTest, CoarserPixelsGiveFewerBins) {
  const auto count_bins = [](double pixel) {
    const TrainOptions options{.method = kSeparationMethodName, .sensor = {.pixel = pixel}};
    return TrainOn(SampleExamples({"car"}), options).value().method->GetFeatureCount();
  };
  EXPECT_NEAR(count_bins(0.1), 48, 6);
  EXPECT_NEAR(count_bins(0.5), 11, 2);
}

}  // namespace
}  // namespace anyview
