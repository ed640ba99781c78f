#include "server/logging.h"

#include <google/protobuf/stubs/common.h>
#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#if GOOGLE_PROTOBUF_VERSION < 4022000
#include <google/protobuf/stubs/logging.h>
#else
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_sink_registry.h>
#endif

#include "core/io/control_characters.h"

namespace anyview {
namespace {

// Formats a log message without control characters, which labels and file names may contain.
class MessageFormatter final : public spdlog::custom_flag_formatter {
 public:
  explicit MessageFormatter(bool is_json) : is_json_(is_json) {}

  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    const std::string text(message.payload.begin(), message.payload.end());
    line.append(is_json_ ? EscapeControlCharacters(nlohmann::json(text).dump(
                               -1, ' ', false, nlohmann::json::error_handler_t::replace))
                         : ReplaceControlCharacters(text));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<MessageFormatter>(is_json_);
  }

 private:
  bool is_json_;
};

#if GOOGLE_PROTOBUF_VERSION < 4022000
void RedirectLibraryLogs() {
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::warn("gRPC: {}", entry->message); });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        spdlog::warn("Protobuf: {}", message);
      });
}
#else
// Later releases of both libraries log through Abseil.
void RedirectLibraryLogs() {
  struct Sink : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      spdlog::warn("gRPC: {}", entry.text_message());
    }
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(new Sink);
}
#endif

}  // namespace

void StartLogging(bool json) {
  // Never freed: gRPC's threads may log while the process exits.
  static const auto* const logger = new std::shared_ptr(spdlog::stderr_color_mt("anyview"));
  spdlog::set_default_logger(*logger);
  auto formatter = std::make_unique<spdlog::pattern_formatter>(
      json ? spdlog::pattern_time_type::utc : spdlog::pattern_time_type::local);
  formatter->add_flag<MessageFormatter>('*', json).set_pattern(
      json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%*})"
           : "[%Y-%m-%d %H:%M:%S.%e] [%n] [%^%l%$] %*");
  spdlog::set_formatter(std::move(formatter));
  RedirectLibraryLogs();
}

}  // namespace anyview
