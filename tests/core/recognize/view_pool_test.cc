#include "core/recognize/view_pool.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

ViewPool::View MakePoolView(float score, size_t cell_count, uint64_t first_chunk = 0) {
  return {{score}, score, cell_count, {.chunk_count = first_chunk}};
}

TEST(ViewPoolTest, DenseViewsFormASlidingWindowWithEqualWeights) {
  ViewPool pool;
  for (uint64_t i = 0; i < 20; ++i)
    EXPECT_EQ(pool.Insert(MakePoolView(static_cast<float>(i), 1000 - 40 * i, i)), i >= 16);
  EXPECT_EQ(pool.oldest_view_start().chunk_count, 4);
  EXPECT_EQ(pool.ComputeMean(nullptr).scores.classes[0], (4 + 19) / 2.0);
  const ViewPool::View open_view = MakePoolView(20, 128);
  EXPECT_EQ(pool.ComputeMean(&open_view).scores.classes[0], (5 + 20) / 2.0);
}

TEST(ViewPoolTest, SparseViewsNeitherEvictNorOutvoteOneDenseView) {
  ViewPool pool;
  pool.Insert(MakePoolView(1, 500));
  for (uint64_t i = 1; i < 1000; ++i) pool.Insert(MakePoolView(-1, 15, i));
  const ViewPool::Mean mean = pool.ComputeMean(nullptr);
  EXPECT_EQ(mean.view_count, 1);
  EXPECT_EQ(mean.scores.familiarity, 1);
  EXPECT_EQ(pool.oldest_view_start().chunk_count, 0);
  EXPECT_EQ(pool.size(), ViewPool::kCapacity);
}

TEST(ViewPoolTest, GraduallySparserViewsDoNotErodeThePool) {
  ViewPool pool;
  for (size_t cell_count = 300; cell_count >= 4; --cell_count)
    pool.Insert(MakePoolView(cell_count >= 128 ? 1 : -1, cell_count));
  EXPECT_EQ(pool.ComputeMean(nullptr).scores.classes[0], 1);
}

TEST(ViewPoolTest, WeakViewsHaveAtMostAThirdOfTheWeight) {
  ViewPool pool;
  pool.Insert(MakePoolView(1, 128));
  pool.Insert(MakePoolView(0, 32));
  EXPECT_EQ(pool.ComputeMean(nullptr).scores.classes[0], 0.5F);
  for (int i = 0; i < 100; ++i) pool.Insert(MakePoolView(-1, 31));
  EXPECT_NEAR(pool.ComputeMean(nullptr).scores.classes[0], (1 + 0 - 1) / 3.0, 1e-6);
}

}  // namespace
}  // namespace anyview
