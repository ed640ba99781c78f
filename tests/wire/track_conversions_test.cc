#include "wire/track_conversions.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/errors.h"
#include "wire/site_json.h"

namespace anyview {
namespace {

Site MakeFullSite() {
  return {.lines = {{"Tor \"Süd\"", {0, -5}, {0.1, 5412345.678901234}}},
          .zones = {{"bay", {{2, 2}, {9, 2}, {9, 6}}}},
          .masks = {{"", {{0, 0}, {-1, 0}, {-1, -1}, {0, -1}}}}};
}

TEST(SiteJsonTest, RoundTripsExactly) {
  EXPECT_EQ(ParseSiteJson(FormatSiteJson(MakeFullSite())).value(), MakeFullSite());
  EXPECT_EQ(ParseSiteJson(FormatSiteJson({})).value(), Site{});
}

TEST(SiteJsonTest, AcceptsByteOrderMarkAndCrlf) {
  const absl::StatusOr<Site> site = ParseSiteJson(
      "\xef\xbb\xbf{\"lines\": [\r\n"
      R"({"name": "gate", "start": {"x": 0, "y": -5}, "end": {"x": 0, "y": 5}}]})"
      "\r\n");
  EXPECT_EQ(site.value(), (Site{.lines = {{"gate", {0, -5}, {0, 5}}}}));
}

TEST(SiteJsonTest, NamesTheCauseOfAnError) {
  for (const auto& [json, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"line": []})", "line"},
           {R"({"zones": [{"name": "a", "polygon": [{"x": 1, "height": 2}]}]})", "height"},
           {R"({"lines": [{"name": "a", "start": {"x": 1}}]})", "lines[0].end is missing"},
           {R"({"lines": [{"name": "a", "start": {"x": "east"}}]})", "east"},
           {R"({"zones": [{"name": "a"}]})", "at least 3 vertices"},
           {R"({"lines": [)", "JSON"},
           {"[]", "JSON"},
           {"", "JSON"}}) {
    const absl::Status status = ParseSiteJson(json).status();
    EXPECT_EQ(GetReason(status), "BAD_SITE") << json;
    EXPECT_THAT(GetMessage(status), testing::HasSubstr(cause));
  }
}

TEST(TrackConversionsTest, RoundTripsEveryFieldOfAnUpdate) {
  using enum TrackEvent::Type;
  const TrackUpdate update{
      .timestamp = 1.7e9,
      .tracks = {{7, "car", 0.5, 0.25, true, false, {{1, 2, 3}, {4, 5, 6}, 0.5}, {7, 8, 9}, 10},
                 {.id = 8, .coasting = true}},
      .events = {{kLineCrossed, "gate", 7, "car", 3, TrackEvent::Direction::kRightToLeft, 4},
                 {.type = kZoneEntered},
                 {.type = kZoneExited, .dwell_seconds = 5}},
      .sensors = {{{{1, 2, 3}, {0, 0, 1, 0}}, Ground{1, 2}, 3, 4, true, false, true},
                  {.blind = true}},
      .clock_jumped = true,
      .untracked_count = 2};
  v1::TrackUpdate message;
  ToMessage(update, message);
  EXPECT_EQ(message.events(0).type(), v1::TRACK_EVENT_TYPE_LINE_CROSSED);
  EXPECT_EQ(message.events(0).direction(), v1::CROSSING_DIRECTION_RIGHT_TO_LEFT);
  EXPECT_EQ(message.events(2).type(), v1::TRACK_EVENT_TYPE_ZONE_EXITED);
  message.add_events();  // An event of no known type is omitted.
  EXPECT_EQ(FromMessage(message), update);
}

}  // namespace
}  // namespace anyview
