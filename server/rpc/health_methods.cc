#include <optional>

#include "grpc/health/v1/health.pb.h"
#include "server/rpc/methods.h"

namespace anyview {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

HealthCheckResponse GetServiceHealth(const ServerState& state, const std::string& service) {
  HealthCheckResponse response;
  if (service == "liveness") {
    response.set_status(HealthCheckResponse::SERVING);
  } else if (service.empty() || service == "anyview.v1.Recognizer" ||
             service == "anyview.v1.Models") {
    response.set_status(state.IsReady() ? HealthCheckResponse::SERVING
                                        : HealthCheckResponse::NOT_SERVING);
  } else {
    response.set_status(HealthCheckResponse::SERVICE_UNKNOWN);
  }
  return response;
}

void HandleHealthCheck(Call& call, const HealthCheckRequest& request) {
  const HealthCheckResponse response = GetServiceHealth(call.state(), request.service());
  if (response.status() == HealthCheckResponse::SERVICE_UNKNOWN) {
    call.Fail(MakeError(reason::kUnknownService, "the health check names an unknown service"));
  } else {
    call.Reply(response);
  }
}

// Sends the service's status, and then each change of it.
class HealthWatchHandler final : public CallHandler {
 public:
  explicit HealthWatchHandler(ServerState& state)
      : state_(state), watch_slot_(state.health_watches) {}

  void HandleRequest(Call& call, const google::protobuf::Message& request) override {
    if (const absl::Status status = watch_slot_.Resize(1); !status.ok()) {
      call.Fail(status);
      return;
    }
    service_ = static_cast<const HealthCheckRequest&>(request).service();
    const HealthCheckResponse response = GetServiceHealth(state_, service_);
    sent_status_ = response.status();
    call.Reply(response);
  }

  std::unique_ptr<google::protobuf::Message> OnTick(Clock::time_point /*now*/) override {
    if (!sent_status_) return nullptr;
    const HealthCheckResponse response = GetServiceHealth(state_, service_);
    if (std::exchange(*sent_status_, response.status()) == response.status()) return nullptr;
    return std::make_unique<HealthCheckResponse>(response);
  }

 private:
  const ServerState& state_;
  ResourceQuota::Lease watch_slot_;
  std::string service_;
  std::optional<HealthCheckResponse::ServingStatus> sent_status_;
};

}  // namespace

void AddHealthMethods(MethodTable& methods) {
  methods["/grpc.health.v1.Health/Check"] = BindFunction(
      HandleHealthCheck, {.access = Access::kPublic, .max_request_bytes = kMaxControlRequestBytes});
  methods["/grpc.health.v1.Health/Watch"] = {
      .type = CallType::kServerStream,
      .access = Access::kPublic,
      .request_prototype = &HealthCheckRequest::default_instance(),
      .max_request_bytes = kMaxControlRequestBytes,
      .make_handler = [](Call& call) {
        return std::make_unique<HealthWatchHandler>(call.state());
      }};
}

}  // namespace anyview
