#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>

#include <memory>
#include <string>

#include "server/rpc/dispatcher.h"

namespace anyview {

// A gRPC server on one port.
struct Listener {
  std::unique_ptr<Dispatcher> dispatcher;
  std::unique_ptr<grpc::Server> server;
  std::string address;  // With the port that was bound.
};

// Serves the API, health and reflection on options.listen.
absl::StatusOr<Listener> StartApiListener(ServerState& state,
                                          std::shared_ptr<grpc::ServerCredentials> credentials);

// Serves only health on options.health_listen, in plaintext: Kubernetes probes have no credentials.
absl::StatusOr<Listener> StartHealthListener(ServerState& state);

std::string ReplacePort(const std::string& address, int port);

}  // namespace anyview
