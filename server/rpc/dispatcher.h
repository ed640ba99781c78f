#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/container/flat_hash_set.h>
#include <absl/synchronization/mutex.h>
#include <grpcpp/generic/async_generic_service.h>

#include "server/rpc/call_reactor.h"

namespace anyview {

// Routes every call of one listener by its path. It is a generic service because gRPC's typed
// services receive and parse a request before the application can reject the call.
class Dispatcher final : public grpc::CallbackGenericService {
 public:
  Dispatcher(ServerState& state, MethodTable methods)
      : state_(state), methods_(std::move(methods)) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override ABSL_LOCKS_EXCLUDED(mutex_);

  // Calls CallReactor::Tick on every open call.
  void Tick(bool is_draining) ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  absl::StatusOr<Admission> AdmitCall(Access access, const grpc::ServerContextBase& context) const;

  ServerState& state_;
  const MethodTable methods_;
  absl::Mutex mutex_;  // Acquired before any reactor's mutex.
  absl::flat_hash_set<CallReactor*> open_calls_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace anyview
