#include "server/quota/worker_pool.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <future>

namespace anyview {
namespace {

TEST(WorkerPoolTest, ServesQueuesRoundRobin) {
  std::string order;
  {
    std::promise<void> all_submitted;
    WorkerPool pool(1, Priority::kInteractive);
    pool.Submit("barrier", [&] { all_submitted.get_future().wait(); });
    for (int i = 0; i < 4; ++i) pool.Submit("a", [&] { order += 'a'; });
    for (int i = 0; i < 2; ++i) pool.Submit("b", [&] { order += 'b'; });
    all_submitted.set_value();
  }
  EXPECT_EQ(order, "ababaa");
}

TEST(WorkerPoolTest, LowersPriorityOfBulkThreadsOnly) {
  const int initial_nice = getpriority(PRIO_PROCESS, 0);
  const auto read_worker_nice = [](Priority priority) {
    int nice = 0;
    WorkerPool(1, priority).Submit("", [&] { nice = getpriority(PRIO_PROCESS, 0); });
    return nice;
  };
  EXPECT_EQ(read_worker_nice(Priority::kBulk), std::min(19, initial_nice + 5));
  EXPECT_EQ(read_worker_nice(Priority::kInteractive), initial_nice);
}

}  // namespace
}  // namespace anyview
