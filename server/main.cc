#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <future>

#include "core/base/errors.h"
#include "server/logging.h"
#include "server/process.h"
#include "server/server.h"

namespace anyview {
namespace {

// An unset shell variable must not select an option's default, such as no authentication.
CLI::Validator MakeNonEmptyValidator() {
  return {[](const std::string& file) { return file.empty() ? "the file name is empty" : ""; }, ""};
}

void AddDurationOption(CLI::App& app, const std::string& name, double& seconds, double min_seconds,
                       const std::string& help) {
  app.add_option(name, seconds, help)->capture_default_str()->check(CLI::Range(min_seconds, 1e6));
}

void AddAddressOptions(CLI::App& app, ServerOptions& options) {
  const auto add_option = [&](const std::string& name, std::string& address,
                              const std::string& help) {
    app.add_option(name, address, help)->capture_default_str()->type_name("HOST:PORT");
  };
  add_option("--listen", options.listen, "The gRPC address; port 0 selects a free port");
  add_option("--metrics-listen", options.metrics_listen, "Address for Prometheus metrics");
  add_option("--health-listen", options.health_listen,
             "Additional plaintext address that serves only gRPC health checks");
}

void AddSecurityOptions(CLI::App& app, ServerOptions& options) {
  const auto add_option = [&](const std::string& name, auto& file, const std::string& help) {
    app.add_option(name, file, help)->type_name("FILE")->check(MakeNonEmptyValidator());
  };
  add_option("--tls-cert", options.tls.certificate, "The server's certificate chain, in PEM");
  add_option("--tls-key", options.tls.key, "The server's private key, in PEM");
  add_option("--tls-client-ca", options.tls.client_ca,
             "Require client certificates signed by one of these CAs");
  add_option("--tokens", options.tokens,
             "Require a bearer token; each line has a name and a token");
  app.add_flag("--insecure", options.insecure,
               "Allow a gRPC address other than loopback without TLS and authentication");
}

void AddLimitOptions(CLI::App& app, Limits& limits) {
  const auto add_option = [&](const std::string& name, auto& value, int64_t min_value,
                              int64_t max_value, const std::string& help) {
    app.add_option(name, value, help)
        ->capture_default_str()
        ->check(CLI::Range(min_value, max_value).description(""));
  };
  constexpr int64_t kUnlimited = int64_t{1} << 60;
  add_option("--max-message-mib", limits.message_mib, 1, 2047,
             "Maximum uncompressed size of one request");
  add_option("--max-session-points", limits.session_points, 1, kUnlimited,
             "Maximum points in one session");
  add_option("--max-session-views", limits.session_views, 1, kUnlimited,
             "Maximum views in one session");
  add_option("--max-stream-sessions", limits.stream_sessions, 1, kUnlimited,
             "Maximum open sessions on one stream");
  add_option("--max-sessions", limits.sessions, 1, kUnlimited,
             "Maximum open sessions over all streams");
  add_option("--max-streams", limits.streams, 1, kUnlimited, "Maximum open streams and calls");
  add_option("--max-memory-mib", limits.memory_mib, 16, 1 << 30,
             "Memory limit for sessions, requests and network buffers");
  app.add_option("--max-client-fraction", limits.client_fraction,
                 "Fraction of the stream, session and memory limits available to one token name, "
                 "if there are several names")
      ->capture_default_str()
      ->check(CLI::Range(1e-6, 1.0).description(""));
  AddDurationOption(app, "--idle-seconds", limits.idle_seconds, 0.1,
                    "Idle timeout of sessions, streams and calls");
  AddDurationOption(app, "--max-lag-seconds", limits.lag_seconds, 0,
                    "Lag of a live Track stream above which its sweeps are skipped");
}

void AddCaptureOptions(CLI::App& app, CaptureOptions& options) {
  CLI::Option* const directory =
      app.add_option("--capture", options.directory,
                     "Keep a sample of unknown and doubtful objects here, for `anyview train`")
          ->type_name("DIR")
          ->check(MakeNonEmptyValidator());
  const auto add_option = [&](const std::string& name, auto& value, const CLI::Validator& range,
                              const std::string& help) {
    app.add_option(name, value, help)->capture_default_str()->check(range)->needs(directory);
  };
  add_option("--capture-max-objects", options.max_objects, CLI::Range(1, 1000000),
             "Maximum objects in the directory");
  add_option("--capture-max-mib", options.max_mib, CLI::Range(1, 1 << 20),
             "Maximum size of those objects");
  add_option("--capture-seconds", options.interval_seconds, CLI::Range(0.0, 1e6),
             "Mean interval between objects of one class or unknown reason, after a burst of 32");
  add_option("--capture-confidence", options.confidence, CLI::Range(0.0, 1.0),
             "A known object is doubtful below this confidence or detection score");
}

int RunServer(const ServerOptions& options) {
  // Blocked before any thread starts, so that only sigwait receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  PrepareForManyConnections();
  // Starts on another thread, so that a signal is handled even while a read is stalled.
  auto startup = std::async(std::launch::async, Server::Start, options);
  while (startup.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    constexpr timespec kNoWait{};
    if (sigtimedwait(&stop_signals, nullptr, &kNoWait) > 0) std::_Exit(0);
  }
  const auto server = startup.get();
  if (!server.ok()) {
    spdlog::error("{}", GetMessage(server.status()));
    return 1;
  }
  int signal_number = 0;
  sigwait(&stop_signals, &signal_number);
  spdlog::info("draining for up to {} s", options.unready_seconds + options.drain_seconds);
  return 0;
}

}  // namespace
}  // namespace anyview

int main(int argc, char** argv) {
  anyview::ServerOptions options;
  std::string log_format = "text";
  CLI::App app("Classifies the objects in lidar point clouds, over gRPC.", "anyview-server");
  app.set_version_flag("--version", ANYVIEW_VERSION);
  app.add_option("--models", options.models,
                 "The directory of NAME.anyview files (default: only the built-in model, road)")
      ->type_name("DIR")
      ->check(anyview::MakeNonEmptyValidator());
  app.add_flag("--built-in-model", options.built_in_model,
               "Serve the built-in model in addition to those of --models");
  anyview::AddAddressOptions(app, options);
  app.add_option("--threads", options.threads,
                 "Worker threads per priority (default: the available cores, within the cgroup's "
                 "CPU quota)")
      ->check(CLI::Range(0, 1024));
  app.add_option("--log-format", log_format, "Format of the log on standard error")
      ->capture_default_str()
      ->check(CLI::IsMember({"text", "json"}));
  anyview::AddDurationOption(app, "--poll-seconds", options.poll_seconds, 0.01,
                             "Polling interval for models, tokens and certificates");
  anyview::AddDurationOption(app, "--stream-seconds", options.stream_seconds, 0,
                             "Approximate stream age at which drain is sent; 0 disables it");
  anyview::AddDurationOption(app, "--unready-seconds", options.unready_seconds, 0,
                             "Time from SIGTERM to draining, during which health is NOT_SERVING");
  anyview::AddDurationOption(app, "--drain-seconds", options.drain_seconds, 0,
                             "Grace period for open sessions once draining starts");
  anyview::AddSecurityOptions(*app.add_option_group("Security"), options);
  anyview::AddLimitOptions(*app.add_option_group("Limits"), options.limits);
  anyview::AddCaptureOptions(*app.add_option_group("Capture"), options.capture);
  CLI11_PARSE(app, argc, argv);
  anyview::StartLogging(log_format == "json");
  return anyview::RunServer(options);
}
