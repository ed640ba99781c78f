#include "client/internal/replay_log.h"

#include <gmock/gmock.h>

namespace anyview {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

class ReplayLogTest : public ::testing::Test {
 protected:
  // Each chunk's only coordinate is its index in the session. Returns the last sequence number.
  uint64_t AppendChunks(int count) {
    ReplayLog::Chunk chunk;
    for (int i = 0; i < count; ++i) {
      chunk = std::make_shared<v1::RecognizeRequest>();
      chunk->mutable_points()->add_xyz(static_cast<float>(next_index_++));
      log_.Append(chunk);
    }
    return chunk->sequence();
  }

  // Every chunk counts as 10 used points and 1 dropped point.
  bool Acknowledge(uint64_t sequence, uint64_t forgotten_count = 0) {
    reply_.Clear();
    reply_.set_sequence(sequence);
    reply_.mutable_verdict()->set_points_used(10 * (sequence + 1));
    reply_.mutable_verdict()->set_points_dropped(sequence + 1);
    if (forgotten_count > 0) {
      reply_.mutable_forgotten()->set_chunks(forgotten_count);
      reply_.mutable_forgotten()->set_points_used(10 * forgotten_count);
      reply_.mutable_forgotten()->set_points_dropped(forgotten_count);
    }
    return log_.Acknowledge(reply_);
  }

  // Returns the sequence number and the index of each replayed chunk.
  std::vector<std::pair<int, int>> ListReplayedChunks() {
    std::vector<std::pair<int, int>> chunks;
    for (const ReplayLog::Chunk& chunk : log_.Restart())
      chunks.emplace_back(chunk->sequence(), chunk->points().xyz(0));
    return chunks;
  }

  ReplayLog log_;
  v1::RecognizeResponse reply_;
  int next_index_ = 0;
};

TEST_F(ReplayLogTest, ReportsEachReplyAsNewOnce) {
  AppendChunks(3);
  EXPECT_TRUE(Acknowledge(0));
  EXPECT_TRUE(Acknowledge(1));
  EXPECT_THAT(ListReplayedChunks(), ElementsAre(Pair(0, 0), Pair(1, 1), Pair(2, 2)));
  EXPECT_FALSE(Acknowledge(0));
  EXPECT_FALSE(Acknowledge(1));
  EXPECT_FALSE(log_.is_fully_acknowledged());
  EXPECT_TRUE(Acknowledge(2));
  EXPECT_TRUE(log_.is_fully_acknowledged());
  ListReplayedChunks();
  EXPECT_FALSE(log_.is_fully_acknowledged());
}

TEST_F(ReplayLogTest, OmitsForgottenPrefixAndRestoresItsPointCounts) {
  AppendChunks(4);
  const size_t full_byte_count = log_.byte_count();
  Acknowledge(2, 2);
  EXPECT_LT(log_.byte_count(), full_byte_count * 3 / 4);
  EXPECT_THAT(ListReplayedChunks(), ElementsAre(Pair(0, 2), Pair(1, 3)));
  EXPECT_EQ(AppendChunks(1), 2);
  EXPECT_TRUE(Acknowledge(1, 1));
  EXPECT_EQ(reply_.verdict().points_used(), 40);
  EXPECT_EQ(reply_.verdict().points_dropped(), 4);

  // The prefixes of successive connections accumulate.
  EXPECT_THAT(ListReplayedChunks(), ElementsAre(Pair(0, 3), Pair(1, 4)));
  EXPECT_FALSE(Acknowledge(0));
  EXPECT_TRUE(Acknowledge(1));
  EXPECT_EQ(reply_.verdict().points_used(), 50);
  EXPECT_EQ(reply_.verdict().points_dropped(), 5);
}

TEST_F(ReplayLogTest, IsReplayableAgainOnceDiscardedChunksAreForgotten) {
  AppendChunks(2);
  log_.DiscardChunks();
  EXPECT_EQ(log_.byte_count(), 0);
  EXPECT_EQ(AppendChunks(2), 3);
  Acknowledge(2, 1);
  EXPECT_FALSE(log_.is_replayable());
  Acknowledge(3, 2);
  ASSERT_TRUE(log_.is_replayable());
  EXPECT_THAT(ListReplayedChunks(), ElementsAre(Pair(0, 2), Pair(1, 3)));
}

}  // namespace
}  // namespace anyview
