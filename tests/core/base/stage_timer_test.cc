#include "core/base/stage_timer.h"

#include <gmock/gmock.h>

#include <thread>

namespace anyview {
namespace {

TEST(StageTimerTest, RecordsOnInnermostTimerOfCallingThread) {
  StageTimer outer;
  StageTimer::EndStage("first");
  {
    StageTimer inner;
    StageTimer::EndStage("nested");
    EXPECT_THAT(inner.seconds(), testing::ElementsAre(testing::Key("nested")));
  }
  std::thread([] { StageTimer::EndStage("other thread"); }).join();
  StageTimer::EndStage("last");
  EXPECT_THAT(outer.seconds(), testing::ElementsAre(testing::Key("first"), testing::Key("last")));
}

}  // namespace
}  // namespace anyview
