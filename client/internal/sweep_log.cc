#include "client/internal/sweep_log.h"

namespace anyview {

void SweepLog::Append(std::shared_ptr<Requests> requests) {
  Entry entry{.timestamp = requests->back().timestamp()};
  for (const v1::TrackRequest& request : *requests) entry.byte_count += request.ByteSizeLong();
  entry.requests = std::move(requests);
  byte_count_ += entry.byte_count;
  entries_.push_back(std::move(entry));
}

std::optional<double> SweepLog::Acknowledge(const v1::TrackResponse& reply) {
  const bool is_new_reply = reply_index_ == applied_count_;
  const double timestamp = entries_[reply_index_].timestamp;
  applied_count_ += is_new_reply ? 1 : 0;
  if (reply.has_error()) {
    // It left no trace in the site's state, and might succeed if it were resent.
    EraseEntry(reply_index_);
    --applied_count_;
  } else {
    ++reply_index_;
  }
  if (!reply.checkpoint().empty()) {
    checkpoint_ = reply.checkpoint();
    for (; reply_index_ > 0; --reply_index_, --applied_count_) EraseEntry(0);
  }
  return is_new_reply ? std::optional(timestamp) : std::nullopt;
}

std::deque<SweepLog::Entry> SweepLog::Restart() {
  reply_index_ = 0;
  return entries_;
}

void SweepLog::EraseEntry(size_t index) {
  byte_count_ -= entries_[index].byte_count;
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(index));
}

}  // namespace anyview
