#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "anyview/v1/track.pb.h"

namespace anyview {

// What a new connection needs to resume a site: the latest checkpoint, the sweeps that got an
// update since, and the sweeps without a reply. Not thread-safe.
class SweepLog {
 public:
  // The requests of one sweep. The last has `end_sweep`.
  using Requests = std::vector<v1::TrackRequest>;

  struct Entry {
    std::shared_ptr<Requests> requests;
    double timestamp = 0;
    size_t byte_count = 0;
  };

  explicit SweepLog(std::string checkpoint) : checkpoint_(std::move(checkpoint)) {}

  void Append(std::shared_ptr<Requests> requests);

  // Records the current connection's next update or error. Returns its sweep's timestamp, or
  // nullopt if that sweep had an update on an earlier connection. Requires expects_reply().
  std::optional<double> Acknowledge(const v1::TrackResponse& reply);

  // Starts a new connection, and returns the sweeps to send on it. The first applied_count() must
  // be sent as `lossless`.
  std::deque<Entry> Restart();

  const std::string& checkpoint() const { return checkpoint_; }
  size_t applied_count() const { return applied_count_; }
  size_t pending_count() const { return entries_.size() - applied_count_; }
  bool expects_reply() const { return reply_index_ < entries_.size(); }
  bool empty() const { return entries_.empty(); }
  size_t byte_count() const { return byte_count_; }

 private:
  void EraseEntry(size_t index);

  std::string checkpoint_;
  std::deque<Entry> entries_;
  size_t applied_count_ = 0;  // The prefix of entries_ that got an update.
  size_t reply_index_ = 0;    // The entry that the current connection replies to next.
  size_t byte_count_ = 0;
};

}  // namespace anyview
