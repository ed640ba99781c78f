#include "server/server.h"

#include <grpc/grpc.h>
#include <spdlog/spdlog.h>

#include <thread>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/model/built_in_model.h"
#include "server/auth/tls_credentials.h"
#include "server/metrics/metrics_endpoint.h"
#include "server/polling/periodic_task.h"
#include "server/rpc/listeners.h"
#include "wire/address.h"

namespace anyview {
namespace {

constexpr absl::Duration kTickInterval = absl::Milliseconds(100);
// A draining server closes its connections after this many consecutive ticks with no metered call.
constexpr int kIdleTicksBeforeClose = 5;

class RunningServer final : public Server {
 public:
  explicit RunningServer(const ServerOptions& options) : state_(options), tls_(options.tls) {}

  ~RunningServer() override {
    state_.is_stopping = true;
    if (api_.server) {
      // Load balancers keep sending new clients until they observe NOT_SERVING.
      absl::SleepFor(absl::Seconds(state_.options.unready_seconds));
      is_draining_ = true;
      api_.dispatcher->Tick(true);
      api_.server->Shutdown(
          absl::ToChronoTime(absl::Now() + absl::Seconds(state_.options.drain_seconds)));
    }
    if (health_.server) health_.server->Shutdown(absl::ToChronoTime(absl::Now()));
  }

  absl::Status Listen() {
    const ServerOptions& options = state_.options;
    RETURN_IF_ERROR(state_.tokens.Refresh());
    RETURN_IF_ERROR(tls_.Refresh());
    if (options.models.empty() || options.built_in_model) {
      ASSIGN_OR_RETURN(const auto model, LoadBuiltInModel());
      state_.registry.SetBuiltInModel(model);
    }
    RETURN_IF_ERROR(state_.registry.Refresh());
    if (!state_.IsReady())
      spdlog::warn("{} has no loadable model: not serving", options.models.string());
    if (!options.metrics_listen.empty()) {
      ASSIGN_OR_RETURN(metrics_endpoint_,
                       MetricsEndpoint::Start(options.metrics_listen, state_.metrics));
      spdlog::info("metrics on http://{}/metrics",
                   ReplacePort(options.metrics_listen, metrics_endpoint_->port()));
    }
    if (!options.health_listen.empty()) {
      ASSIGN_OR_RETURN(health_, StartHealthListener(state_));
      spdlog::info("health on {}", health_.address);
    }
    ASSIGN_OR_RETURN(api_, StartApiListener(state_, tls_.MakeServerCredentials()));
    Tick();
    StartPolling(state_.tokens, &has_token_error_);
    StartPolling(tls_, &has_tls_error_);
    StartPolling(state_.registry, nullptr);
    threads_.push_back(
        StartPeriodicTask(kTickInterval, [this](const std::stop_token&) { Tick(); }));
    spdlog::info("listening on {}, with {} workers per priority", address(),
                 state_.interactive_workers.thread_count());
    return absl::OkStatus();
  }

  std::string address() const override { return api_.address; }

 private:
  // Refreshes `source` on its own thread, so that a slow volume delays no other source. Logs each
  // error once. `has_error`, if not null, tracks the latest result.
  void StartPolling(auto& source, std::atomic<bool>* has_error) {
    threads_.push_back(StartPeriodicTask(
        absl::Seconds(state_.options.poll_seconds),
        [&source, has_error, previous = absl::Status()](const std::stop_token& stop) mutable {
          const absl::Status status = source.Refresh(stop);
          if (has_error != nullptr) *has_error = !status.ok();
          if (!status.ok() && status != previous && !stop.stop_requested())
            spdlog::error("{}", GetMessage(status));
          previous = status;
        }));
  }

  void Tick() {
    state_.metrics.ready().Set(state_.IsReady() ? 1 : 0);
    state_.metrics.bad_credentials().Set(has_token_error_ || has_tls_error_ ? 1 : 0);
    api_.dispatcher->Tick(is_draining_);
    if (health_.dispatcher) health_.dispatcher->Tick(false);
    idle_tick_count_ = is_draining_ && state_.accounts.call_count() == 0 ? idle_tick_count_ + 1 : 0;
    // Only health watches and idle connections remain, and they would outlast the drain period.
    if (idle_tick_count_ == kIdleTicksBeforeClose)
      grpc_server_cancel_all_calls(api_.server->c_server());
  }

  ServerState state_;
  TlsCredentials tls_;
  std::unique_ptr<MetricsEndpoint> metrics_endpoint_;
  Listener health_;
  Listener api_;
  std::atomic<bool> has_token_error_ = false;
  std::atomic<bool> has_tls_error_ = false;
  std::atomic<bool> is_draining_ = false;
  int idle_tick_count_ = 0;
  std::vector<std::jthread> threads_;  // Declared last, so that they are joined first.
};

absl::Status CheckNetworkSecurity(const ServerOptions& options) {
  if (IsLoopback(options.listen) || options.insecure) return absl::OkStatus();
  const bool is_encrypted = !options.tls.certificate.empty();
  if (is_encrypted && (!options.tls.client_ca.empty() || !options.tokens.empty()))
    return absl::OkStatus();
  return InvalidArgumentError(
      "{} is not a loopback address, so it needs {}authentication (--tokens or --tls-client-ca); "
      "or --insecure, if the network is trusted",
      options.listen, is_encrypted ? "" : "TLS (--tls-cert and --tls-key) and ");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  RETURN_IF_ERROR(CheckAddress(options.listen));
  for (const std::string& address : {options.metrics_listen, options.health_listen}) {
    if (!address.empty()) RETURN_IF_ERROR(CheckAddress(address));
  }
  RETURN_IF_ERROR(CheckNetworkSecurity(options));
  auto server = std::make_unique<RunningServer>(options);
  RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace anyview
