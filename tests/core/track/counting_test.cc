#include "core/track/counting.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"

namespace anyview {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

Site MakeGateSite() {
  return {.lines = {{"gate", {0, -5}, {0, 5}}},
          .zones = {{"bay", {{10, -2}, {14, -2}, {14, 2}, {10, 2}}}}};
}

// Moves a person through `path` at one point a second. It is classified from `first_classified` on.
std::vector<TrackEvent> WalkPath(const std::vector<Point2>& path, size_t first_classified = 0) {
  const EventCounter counter(MakeGateSite());
  CountingState state{path[0]};
  std::vector<TrackEvent> events;
  for (size_t i = 0; i < path.size(); ++i) {
    counter.Advance({{path[i].x, path[i].y, 0}, {0.6, 0.5, 1.7}}, 1.5, static_cast<double>(i),
                    i >= first_classified, state, events);
  }
  counter.Finish(state, events);
  return events;
}

TEST(CountingTest, InterpolatesTheTimeOfACrossing) {
  const TrackEvent expected{.name = "gate",
                            .timestamp = 0.25,
                            .direction = TrackEvent::Direction::kLeftToRight,
                            .speed = 1.5};
  EXPECT_THAT(WalkPath({{-1, 0}, {3, 0}}), testing::ElementsAre(expected));
  EXPECT_EQ(WalkPath({{1, 0}, {-1, 0}}).at(0).direction, TrackEvent::Direction::kRightToLeft);
}

TEST(CountingTest, CountsJitterOnALineOnce) {
  EXPECT_EQ(WalkPath({{-1, 0}, {0.1, 0}, {-0.1, 0}, {0.2, 0}, {-0.2, 0}, {1, 0}}).size(), 1);
  EXPECT_EQ(WalkPath({{-1, 0}, {1, 0}, {-0.1, 0}, {0.1, 0}, {-0.2, 0}, {1, 0}}).size(), 1);
  EXPECT_THAT(WalkPath({{-1, 0}, {0.1, 0}, {-0.1, 0}, {0.2, 0}, {-1, 0}}), IsEmpty());
  EXPECT_EQ(WalkPath({{-1, 0}, {1, 0}, {-1, 0}}).size(), 2);
}

TEST(CountingTest, IgnoresAPathAroundTheEndOfALine) {
  EXPECT_THAT(WalkPath({{-1, 0}, {-1, 6}, {1, 6}, {1, 0}}), IsEmpty());
}

TEST(CountingTest, HoldsACrossingUntilTheTrackIsClassified) {
  const std::vector<Point2> path = {{-1, 0}, {1, 0}, {2, 0}, {3, 0}};
  EXPECT_EQ(WalkPath(path, 3).at(0).timestamp, 0.5);
  EXPECT_THAT(WalkPath(path, 4), IsEmpty());
}

TEST(CountingTest, ReportsOneVisitDespiteJitterOnTheBoundary) {
  const std::vector<TrackEvent> events =
      WalkPath({{9, 0}, {10.1, 0}, {9.9, 0}, {12, 0}, {14.1, 0}, {13.9, 0}, {15, 0}});
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0].type, TrackEvent::Type::kZoneEntered);
  EXPECT_EQ(events[0].timestamp, 1);
  EXPECT_EQ(events[1].type, TrackEvent::Type::kZoneExited);
  EXPECT_EQ(events[1].dwell_seconds, 5);
}

TEST(CountingTest, ReportsTheExitOfATrackThatEndsInAZone) {
  EXPECT_EQ(WalkPath({{11, 0}, {12, 0}, {13, 0}}).at(1).dwell_seconds, 2);
}

TEST(SiteTest, NamesWhatIsInvalid) {
  const Line line = MakeGateSite().lines[0];
  const std::vector<std::tuple<Site, std::string, std::string>> cases = {
      {{.lines = {line, line}}, "BAD_SITE", "lines[1].name 'gate' is not unique"},
      {{.lines = {{"", {0, 0}, {1, 1}}}}, "BAD_SITE", "lines[0].name must not be empty"},
      {{.lines = {{"a", {1, 1}, {1, 1}}}}, "BAD_SITE", "lines[0]: start and end"},
      {{.lines = {{"a", {NAN, 1}, {1, 1}}}}, "BAD_SITE", "got (nan, 1)"},
      {{.zones = {{"a", {{0, 0}, {1, 1}}}}}, "BAD_SITE", "at least 3 vertices"},
      {{.masks = {{"", {{0, 0}, {1, 1}, {2, 2}}}}}, "BAD_SITE", "masks[0]: polygon has no area"},
      {{.lines = std::vector(257, line)}, "TOO_LARGE", "257 lines; the limit is 256"},
      {{.zones = {{"a", std::vector<Point2>(1025)}}}, "TOO_LARGE", "1025 vertices"}};
  for (const auto& [site, expected_reason, expected_message] : cases) {
    EXPECT_EQ(GetReason(Validate(site)), expected_reason);
    EXPECT_THAT(GetMessage(Validate(site)), HasSubstr(expected_message));
  }
  EXPECT_TRUE(Validate(MakeGateSite()).ok());
}

}  // namespace
}  // namespace anyview
