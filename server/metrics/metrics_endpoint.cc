#include "server/metrics/metrics_endpoint.h"

#include <absl/strings/numbers.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <netinet/in.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "core/base/errors.h"

namespace anyview {
namespace {

void HandleScrape(evhttp_request* request, void* metrics) {
  const std::string text = static_cast<const Metrics*>(metrics)->Serialize();
  evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                    "text/plain; version=0.0.4; charset=utf-8");
  evbuffer_add(evhttp_request_get_output_buffer(request), text.data(), text.size());
  evhttp_send_reply(request, HTTP_OK, "OK", nullptr);
}

int GetBoundPort(evhttp_bound_socket* socket) {
  sockaddr_in6 address{};  // sockaddr_in has its port at the same offset.
  socklen_t size = sizeof(address);
  getsockname(evhttp_bound_socket_get_fd(socket), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

void RunEventLoop(const std::stop_token& stop, event_base* event_loop) {
  // libevent writes without MSG_NOSIGNAL, so a closed connection would terminate the process.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  constexpr timeval kStopCheckInterval{.tv_sec = 0, .tv_usec = 100'000};
  while (!stop.stop_requested()) {
    event_base_loopexit(event_loop, &kStopCheckInterval);
    event_base_dispatch(event_loop);
  }
}

}  // namespace

MetricsEndpoint::MetricsEndpoint()
    : event_loop_(event_base_new(), event_base_free),
      http_server_(event_loop_ ? evhttp_new(event_loop_.get()) : nullptr, evhttp_free) {}

absl::StatusOr<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::Start(const std::string& address,
                                                                        Metrics& metrics) {
  event_set_log_callback([](int, const char* message) { spdlog::warn("libevent: {}", message); });
  const size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host == "localhost") host = "127.0.0.1";
  auto endpoint = std::make_unique<MetricsEndpoint>();
  evhttp* const http = endpoint->http_server_.get();
  uint32_t port = 0;
  evhttp_bound_socket* const socket =
      http != nullptr && absl::SimpleAtoi(address.substr(colon + 1), &port)
          ? evhttp_bind_socket_with_handle(http, host.c_str(), port)
          : nullptr;
  if (socket == nullptr) {
    return InvalidArgumentError(
        "cannot serve metrics on {}: the address is in use, or is not a local address", address);
  }
  evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
  evhttp_set_max_headers_size(http, 16 << 10);
  evhttp_set_max_body_size(http, 0);
  evhttp_set_timeout(http, 30);
  evhttp_set_cb(http, "/metrics", HandleScrape, &metrics);
  endpoint->port_ = GetBoundPort(socket);
  endpoint->thread_ = std::jthread(RunEventLoop, endpoint->event_loop_.get());
  return endpoint;
}

}  // namespace anyview
