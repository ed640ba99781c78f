#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "server/polling/watched_file.h"
#include "server/quota/client_accounts.h"

namespace anyview {

// The identity of an authenticated call.
struct Caller {
  std::string token_digest;  // SHA-256. Empty if the server has no token file.
  ClientAccount* account = nullptr;
};

// The bearer tokens of a file with a name and a token on each line. Only their digests are stored.
// Thread-safe, except that Refresh must be called from one thread at a time.
class TokenStore {
 public:
  // If `path` is empty, every call is authenticated as "anonymous".
  TokenStore(std::filesystem::path path, ClientAccounts& accounts);

  // Applies the valid lines and returns the error of the first invalid one. An unreadable file
  // changes nothing. After the first call, a change applies once two consecutive calls have read
  // it.
  absl::Status Refresh(const std::stop_token& stop = {}) ABSL_LOCKS_EXCLUDED(mutex_);

  // `authorization` is the value of that header.
  absl::StatusOr<Caller> Authenticate(std::string_view authorization) const
      ABSL_LOCKS_EXCLUDED(mutex_);
  absl::Status CheckNotRevoked(const Caller& caller) const ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  absl::Status ApplyFile(std::string_view text) ABSL_LOCKS_EXCLUDED(mutex_);

  const bool requires_token_;
  // Only Refresh uses these four.
  WatchedFile file_;
  ClientAccounts& accounts_;
  std::string applied_file_digest_;
  absl::Status parse_status_;

  mutable absl::Mutex mutex_;
  std::map<std::string, ClientAccount*> accounts_by_digest_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace anyview
