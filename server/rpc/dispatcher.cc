#include "server/rpc/dispatcher.h"

#include "core/base/status_macros.h"
#include "wire/grpc_status.h"

namespace anyview {
namespace {

// Finishes a call without reading its request.
class RejectionReactor final : public grpc::ServerGenericBidiReactor {
 public:
  explicit RejectionReactor(const absl::Status& error) { Finish(ToGrpc(error)); }
  void OnDone() override { delete this; }
};

}  // namespace

grpc::ServerGenericBidiReactor* Dispatcher::CreateReactor(
    grpc::GenericCallbackServerContext* context) {
  const auto entry = methods_.find(context->method());
  // The base class answers UNIMPLEMENTED.
  if (entry == methods_.end()) return CallbackGenericService::CreateReactor(context);
  const RpcMethod& method = entry->second;
  absl::StatusOr<Admission> admission = AdmitCall(method.access, *context);
  if (!admission.ok()) {
    state_.metrics.CountError(admission.status());
    return new RejectionReactor(admission.status());
  }
  auto* reactor =
      new CallReactor(state_, method, *context, *std::move(admission), [this](CallReactor* call) {
        const absl::MutexLock lock(&mutex_);
        open_calls_.erase(call);
      });
  const absl::MutexLock lock(&mutex_);
  open_calls_.insert(reactor);
  return reactor;
}

void Dispatcher::Tick(bool is_draining) {
  const absl::MutexLock lock(&mutex_);
  const Clock::time_point now = Clock::now();
  for (CallReactor* call : open_calls_) call->Tick(now, is_draining);
}

absl::StatusOr<Admission> Dispatcher::AdmitCall(Access access,
                                                const grpc::ServerContextBase& context) const {
  Admission admission;
  if (access == Access::kPublic) return admission;
  const auto& headers = context.client_metadata();
  const auto header = headers.find("authorization");
  const grpc::string_ref authorization = header == headers.end() ? "" : header->second;
  ASSIGN_OR_RETURN(Caller caller,
                   state_.tokens.Authenticate({authorization.data(), authorization.size()}));
  if (access == Access::kMetered)
    RETURN_IF_ERROR(admission.call_slot.emplace(caller.account->calls).Resize(1));
  admission.caller = std::move(caller);
  return admission;
}

}  // namespace anyview
