#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "anyview/v1/recognizer.pb.h"

namespace anyview {

// The chunks that one Recognize session needs in order to restart on another connection. Chunk
// indices count from the session's first chunk; sequence numbers restart at 0 on each connection.
// Not thread-safe.
class ReplayLog {
 public:
  using Chunk = std::shared_ptr<v1::RecognizeRequest>;

  // Sets the chunk's sequence number and stores it.
  void Append(const Chunk& chunk);

  // Discards the prefix that reply.forgotten names, and adds the point counts of the prefix that
  // the current connection never received to reply.verdict. Returns false if an earlier connection
  // already acknowledged this chunk.
  bool Acknowledge(v1::RecognizeResponse& reply);

  // Returns the chunks to replay, renumbered from 0. Requires is_replayable().
  std::vector<Chunk> Restart();

  // Frees all chunks. The log is replayable again once the server reports them as forgotten.
  void DiscardChunks();

  bool is_replayable() const { return first_stored_index_ <= replay_start_.chunk_count; }
  // Whether the current connection has acknowledged every chunk appended so far.
  bool is_fully_acknowledged() const { return connection_ack_count_ == sent_count_; }
  size_t byte_count() const { return byte_count_; }

 private:
  // The totals of a prefix of the session.
  struct Prefix {
    uint64_t chunk_count = 0;
    uint64_t points_used = 0;
    uint64_t points_dropped = 0;
  };
  struct Entry {
    Chunk chunk;
    size_t byte_count;
  };

  void DiscardBefore(uint64_t index);

  std::deque<Entry> entries_;
  size_t byte_count_ = 0;
  uint64_t first_stored_index_ = 0;
  uint64_t sent_count_ = 0;
  uint64_t ack_count_ = 0;             // The maximum over all connections.
  uint64_t connection_ack_count_ = 0;  // Includes connection_start_.
  Prefix replay_start_;                // What a replay would omit.
  Prefix connection_start_;            // What the current connection's replay omitted.
};

}  // namespace anyview
