#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <thread>

#include "server/metrics/metrics.h"

struct event_base;
struct evhttp;

namespace anyview {

// Serves GET /metrics on its own thread. It uses libevent, because Debian builds the HTTP server
// of prometheus-cpp without IPv6.
class MetricsEndpoint {
 public:
  // `address` is HOST:PORT or [IPV6]:PORT. `metrics` must outlive the endpoint.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const std::string& address,
                                                                Metrics& metrics);
  MetricsEndpoint();

  int port() const { return port_; }

 private:
  std::unique_ptr<event_base, void (*)(event_base*)> event_loop_;
  std::unique_ptr<evhttp, void (*)(evhttp*)> http_server_;
  int port_ = 0;
  std::jthread thread_;
};

}  // namespace anyview
