#include "server/rpc/listeners.h"

#include <grpc/grpc.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>

#include "core/base/errors.h"
#include "server/rpc/methods.h"

namespace anyview {
namespace {

absl::StatusOr<Listener> StartListener(ServerState& state, MethodTable methods,
                                       grpc::ServerBuilder& builder, const std::string& address,
                                       std::shared_ptr<grpc::ServerCredentials> credentials) {
  Listener listener{std::make_unique<Dispatcher>(state, std::move(methods))};
  builder.RegisterCallbackGenericService(listener.dispatcher.get());
  int port = 0;
  builder.AddListeningPort(address, std::move(credentials), &port);
  // With SO_REUSEPORT, two servers would silently share a port.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // gRPC decompresses without a size limit, so CallReactor does it instead.
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // Accepts client pings at 1 Hz, with a margin for jitter, whether or not a call is open.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 500);
  listener.server = builder.BuildAndStart();
  if (!listener.server) {
    return InvalidArgumentError(
        "cannot listen on {}: the address is in use, or is not a local address", address);
  }
  listener.address = ReplacePort(address, port);
  return listener;
}

int ToMilliseconds(double seconds) { return static_cast<int>(1000 * seconds); }

}  // namespace

std::string ReplacePort(const std::string& address, int port) {
  return fmt::format("{}:{}", address.substr(0, address.rfind(':')), port);
}

absl::StatusOr<Listener> StartApiListener(ServerState& state,
                                          std::shared_ptr<grpc::ServerCredentials> credentials) {
  const ServerOptions& options = state.options;
  grpc::ServerBuilder builder;
  // Keepalive pings release the sessions of a client that failed without closing its connection.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS,
                             ToMilliseconds(std::max(1.0, options.limits.idle_seconds)));
  // Past this age, new calls need a new connection, which is load-balanced and authenticated again.
  // Open calls continue.
  if (options.stream_seconds > 0) {
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               ToMilliseconds(std::max(10.0, 1.5 * options.stream_seconds)));
  }
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.limits.message_mib << 20));
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(options.limits.transport_bytes()));

  MethodTable methods;
  AddRecognizeMethod(state.metrics, methods);
  AddClassifyMethod(state.metrics, methods);
  AddFindObjectsMethod(state.metrics, methods);
  AddTrackMethod(state.metrics, methods);
  AddModelsMethods(methods);
  AddHealthMethods(methods);
  AddReflectionMethods(methods);
  return StartListener(state, std::move(methods), builder, options.listen, std::move(credentials));
}

absl::StatusOr<Listener> StartHealthListener(ServerState& state) {
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(kMaxControlRequestBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(16 << 20));
  MethodTable methods;
  AddHealthMethods(methods);
  return StartListener(state, std::move(methods), builder, state.options.health_listen,
                       grpc::InsecureServerCredentials());
}

}  // namespace anyview
