#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <grpcpp/security/server_credentials.h>

#include <memory>
#include <string>

#include "server/auth/tls_files.h"
#include "server/polling/watched_file.h"

struct grpc_ssl_server_certificate_config;

namespace anyview {

// Holds the last valid contents of the TLS files. gRPC gets only these in-memory copies: its own
// file watcher aborts on an empty file, and accepts a mismatched key. Thread-safe, except that
// Refresh must be called from one thread at a time.
class TlsCredentials {
 public:
  explicit TlsCredentials(const TlsFiles& files)
      : certificate_file_(files.certificate), key_file_(files.key), ca_file_(files.client_ca) {}

  // Reads and validates the files. New connections use them only if they are valid together.
  absl::Status Refresh(const std::stop_token& stop = {}) ABSL_LOCKS_EXCLUDED(mutex_);

  // Returns insecure credentials if no file is configured. Requires a successful Refresh. This
  // object must outlive the one server that uses the result.
  std::shared_ptr<grpc::ServerCredentials> MakeServerCredentials();

 private:
  struct PemContents {
    std::string certificate;
    std::string key;
    std::string client_ca;
    bool operator==(const PemContents&) const = default;
  };

  absl::Status Validate(const PemContents& contents) const;

  // Returns a new configuration that the caller owns, or null if there has been no change.
  grpc_ssl_server_certificate_config* TakeUpdatedConfig() ABSL_LOCKS_EXCLUDED(mutex_);

  // Only Refresh modifies these four.
  WatchedFile certificate_file_;
  WatchedFile key_file_;
  WatchedFile ca_file_;
  absl::Status validation_status_;

  absl::Mutex mutex_;
  PemContents valid_contents_ ABSL_GUARDED_BY(mutex_);
  bool has_update_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace anyview
