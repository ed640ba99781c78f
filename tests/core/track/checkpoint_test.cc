#include <gmock/gmock.h>

#include "core/base/checksum.h"
#include "tests/core/track/test_sites.h"

namespace anyview {
namespace {

Site MakeZonedSite() {
  Site site = MakeTrafficSite();
  site.zones = {{"queue", {{-5, -7}, {10, -7}, {10, 7}, {-5, 7}}}};
  return site;
}

std::string TrackAndSave(std::span<const Sweep> sweeps) {
  Tracker tracker = CreateRoadTracker(MakeZonedSite());
  for (const Sweep& sweep : sweeps) tracker.Update(sweep).value();
  return tracker.SaveCheckpoint();
}

TEST(CheckpointTest, ResumesAfterEverySweepWithTheSameResults) {
  const auto model = LoadBuiltInModel().value();
  for (const bool has_poses : {true, false}) {
    const Site site = MakeZonedSite();
    Tracker unbroken = CreateRoadTracker(site);
    std::string checkpoint;
    size_t event_count = 0;
    for (Sweep& sweep : SimulateTrafficSweeps(50)) {
      if (!has_poses) sweep.chunks[0].pose.reset();
      Tracker resumed = Tracker::Create(model, site, checkpoint).value();
      const TrackUpdate expected = unbroken.Update(sweep).value();
      ASSERT_EQ(resumed.Update(sweep).value(), expected) << sweep.timestamp;
      checkpoint = resumed.SaveCheckpoint();
      event_count += expected.events.size();
    }
    EXPECT_EQ(checkpoint, unbroken.SaveCheckpoint());
    EXPECT_GT(event_count, 2);
    EXPECT_LT(checkpoint.size(), 100000);
  }
}

TEST(CheckpointTest, KeepsIdsAcrossAModelSwap) {
  const std::vector<Sweep> sweeps = SimulateTrafficSweeps(21);
  const std::string checkpoint = TrackAndSave(std::span(sweeps).first(20));
  auto swapped = std::make_shared<Model>(*LoadBuiltInModel().value());
  swapped->version = "other";
  for (ObjectClass& object_class : swapped->classes) object_class.label += " 2";
  const TrackUpdate expected =
      CreateRoadTracker(MakeZonedSite(), checkpoint).Update(sweeps[20]).value();
  const TrackUpdate actual =
      Tracker::Create(swapped, MakeZonedSite(), checkpoint)->Update(sweeps[20]).value();
  const Track& densest = *std::ranges::max_element(expected.tracks, {}, &Track::point_count);
  const auto match = std::ranges::find(actual.tracks, densest.id, &Track::id);
  ASSERT_NE(match, actual.tracks.end());
  EXPECT_EQ(match->label, densest.label + " 2");
}

TEST(CheckpointTest, NamesWhyItIsRefused) {
  const std::string valid = TrackAndSave(SimulateTrafficSweeps(12));
  const std::string content = valid.substr(0, valid.size() - 32);
  const auto forge = [&](size_t offset, char byte) {
    std::string forged = content;
    forged[offset] = byte;
    return forged + Sha256(forged);
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"AVCP", "is truncated"},
      {valid.substr(0, valid.size() - 1), "checksum does not match"},
      {forge(4, 9), "has format version 9; expected 1"},
      {forge(13, static_cast<char>(~content[13])), "other lines, zones or masks"},
      {forge(21, 5), "invalid class_count"},
      {forge(29, 3), "invalid frame"},
      {content + "x" + Sha256(content + "x"), "invalid length"}};
  for (const auto& [checkpoint, expected_message] : cases) {
    const absl::Status status =
        Tracker::Create(LoadBuiltInModel().value(), MakeZonedSite(), checkpoint).status();
    EXPECT_EQ(GetReason(status), "BAD_CHECKPOINT");
    EXPECT_THAT(GetMessage(status), testing::HasSubstr(expected_message));
  }
}

}  // namespace
}  // namespace anyview
