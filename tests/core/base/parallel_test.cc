#include "core/base/parallel.h"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <mutex>
#include <set>
#include <thread>

namespace anyview {
namespace {

TEST(ExecutionTest, RunsEachTaskExactlyOnce) {
  for (const int thread_count : {0, 1, 8}) {
    for (const size_t task_count : {0, 1, 1000}) {
      std::vector<std::atomic<int>> call_counts(task_count);
      Execution{thread_count}.ForEach("", task_count, [&](size_t i) { ++call_counts.at(i); });
      for (const std::atomic<int>& call_count : call_counts) ASSERT_EQ(call_count, 1);
    }
  }
}

TEST(ExecutionTest, UsesRequestedThreadCount) {
  std::latch all_started(3);
  std::vector<std::thread::id> ids(3);
  Execution{3}.ForEach("", ids.size(), [&](size_t i) {
    ids[i] = std::this_thread::get_id();
    all_started.arrive_and_wait();
  });
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 3);
}

TEST(ExecutionTest, ReportsEachCompletedCountOnce) {
  std::mutex mutex;
  std::vector<size_t> completed_counts;
  const Execution execution{2, [&](std::string_view stage, size_t completed, size_t total) {
                              EXPECT_EQ(stage, "fit");
                              EXPECT_EQ(total, 3);
                              const std::scoped_lock lock(mutex);
                              completed_counts.push_back(completed);
                            }};
  execution.ForEach("fit", 3, [](size_t) {});
  EXPECT_THAT(completed_counts, testing::UnorderedElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace anyview
