#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string>

#include "server/auth/tls_files.h"
#include "server/capture/capture_options.h"
#include "server/quota/limits.h"

namespace anyview {

// Each field is the flag of the same name in docs/server.md.
struct ServerOptions {
  std::filesystem::path models;            // If empty, only the built-in model is served.
  std::string listen = "127.0.0.1:50051";  // Port 0 selects a free port.
  std::string metrics_listen;              // Empty disables metrics.
  std::string health_listen;               // Empty serves health only on `listen`.
  TlsFiles tls;
  std::filesystem::path tokens;
  bool insecure = false;  // Allows an address other than loopback without TLS and authentication.
  int threads = 0;        // Per priority. 0 selects CountAvailableCores().
  Limits limits;
  double poll_seconds = 2;
  double stream_seconds = 600;
  double unready_seconds = 0;
  double drain_seconds = 10;
  bool built_in_model = false;
  CaptureOptions capture;
};

// A running server. Its destructor reports NOT_SERVING, sends `drain` on every stream, and waits up
// to drain_seconds for open sessions.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  virtual ~Server() = default;

  // HOST:PORT, with the port that was bound.
  virtual std::string address() const = 0;
};

}  // namespace anyview
