// The contract of Method, for every registered method.

#include "core/methods/method.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/methods/registry.h"
#include "core/recognize/session.h"
#include "tests/support/samples.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

class MethodTest : public ::testing::TestWithParam<const MethodRegistration*> {
 protected:
  std::shared_ptr<const Model> model_ = SampleModel(std::string(GetParam()->name));
};

TEST_P(MethodTest, DeclaresItsFeatureCountAndCapabilities) {
  const FeatureVector features = ExtractFeatures(model_, SampleScan("car")).value();
  const Method& method = *model_->method;
  EXPECT_EQ(features.values.size(), method.GetFeatureCount());
  EXPECT_LE(features.cell_count, model_->cell_cap());
  EXPECT_EQ(model_->lattice_step() > 0, method.traits().uses_lattice);
  const Scores scores = method.ComputeScores(features.values);
  EXPECT_EQ(scores.classes.size(), 4);
  EXPECT_EQ(scores.early.size(), method.supports_early_stopping() ? 4 : 0);
  EXPECT_FALSE(method.HasValidClassifier(5));
}

TEST_P(MethodTest, FinalVerdictIsIndependentOfOrderAndChunking) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    PointCloud cloud = SampleScan(seed % 2 == 0 ? "van" : "person", seed);
    cloud.points[0].z += 40;
    cloud.points[1].x = std::nan("");
    Session session(model_);
    for (const PointCloud& chunk : ShuffleAndChunk(cloud, random)) {
      ASSERT_TRUE(session.Add(chunk).ok());
      if (random.SampleBernoulli(0.3)) session.ComputeInterimVerdict();
    }
    EXPECT_EQ(session.Finish().value(), Classify(model_, cloud).value());
  }
}

TEST_P(MethodTest, VerdictAgreesOnEverySimdTarget) {
  const PointCloud cloud = SampleScan("car", 2);
  const Verdict expected = Classify(model_, cloud).value();
  ForEachTarget([&] {
    const Verdict verdict = Classify(model_, cloud).value();
    EXPECT_EQ(verdict.label(), expected.label());
    EXPECT_NEAR(verdict.confidence(), expected.confidence(), 1e-5);
    EXPECT_NEAR(verdict.familiarity, expected.familiarity, 1e-5);
  });
}

TEST_P(MethodTest, PlanarAndCollinearCloudsGetFiniteVerdicts) {
  for (const Vec3& factors : {Vec3{1, 1, 0}, Vec3{1, 0, 1}, Vec3{1, 0, 0}, Vec3{0, 0, 1}}) {
    PointCloud cloud{.points = SampleScan("van").points};
    for (Vec3& p : cloud.points) p = {p.x * factors.x, p.y * factors.y, p.z * factors.z};
    SetSensorPosition(cloud, {8, 16, 2});
    const Verdict verdict = Classify(model_, cloud).value();
    EXPECT_TRUE(std::isfinite(verdict.confidence()) && std::isfinite(verdict.familiarity));
  }
}

INSTANTIATE_TEST_SUITE_P(Registry, MethodTest,
                         ::testing::ValuesIn(GetRegisteredMethods().begin(),
                                             GetRegisteredMethods().end()),
                         [](const auto& test) { return FormatTestName(test.param->name); });

}  // namespace
}  // namespace anyview
