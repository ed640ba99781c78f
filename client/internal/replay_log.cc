#include "client/internal/replay_log.h"

#include <algorithm>
#include <utility>

namespace anyview {

void ReplayLog::Append(const Chunk& chunk) {
  constexpr size_t kOverheadBytes = 384;  // The message objects around the points.
  chunk->set_sequence(sent_count_++ - connection_start_.chunk_count);
  entries_.push_back({chunk, chunk->ByteSizeLong() + kOverheadBytes});
  byte_count_ += entries_.back().byte_count;
}

bool ReplayLog::Acknowledge(v1::RecognizeResponse& reply) {
  if (reply.has_forgotten()) {
    const v1::Forgotten& forgotten = reply.forgotten();
    replay_start_ = {connection_start_.chunk_count + forgotten.chunks(),
                     connection_start_.points_used + forgotten.points_used(),
                     connection_start_.points_dropped + forgotten.points_dropped()};
    DiscardBefore(replay_start_.chunk_count);
  }
  if (reply.has_verdict()) {
    v1::Verdict& verdict = *reply.mutable_verdict();
    verdict.set_points_used(verdict.points_used() + connection_start_.points_used);
    verdict.set_points_dropped(verdict.points_dropped() + connection_start_.points_dropped);
  }
  connection_ack_count_ = connection_start_.chunk_count + reply.sequence() + 1;
  const bool is_new_reply = connection_ack_count_ > ack_count_;
  ack_count_ = std::max(ack_count_, connection_ack_count_);
  return is_new_reply;
}

std::vector<ReplayLog::Chunk> ReplayLog::Restart() {
  connection_start_ = replay_start_;
  connection_ack_count_ = connection_start_.chunk_count;
  std::vector<Chunk> chunks;
  chunks.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    entry.chunk->set_sequence(chunks.size());
    chunks.push_back(entry.chunk);
  }
  return chunks;
}

void ReplayLog::DiscardChunks() { DiscardBefore(sent_count_); }

void ReplayLog::DiscardBefore(uint64_t index) {
  for (; first_stored_index_ < index && !entries_.empty(); ++first_stored_index_) {
    byte_count_ -= entries_.front().byte_count;
    entries_.pop_front();
  }
}

}  // namespace anyview
