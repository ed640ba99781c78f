#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <memory>
#include <string>

#include "client/credentials.h"

namespace anyview {

// A gRPC channel that shares no connection with any other, so that each new one can reach a
// different replica.
struct Channel {
  // Reads the credential files. The connection is made by the first call.
  static absl::StatusOr<Channel> Open(const std::string& address,
                                      const Credentials& credentials = {});

  // Adds the bearer token, if there is one.
  void AddAuthorization(grpc::ClientContext& context) const;

  // Converts the status of a failed call or an ended stream. Transport failures, and OK, become
  // CONNECTION_LOST with the address in the message.
  absl::Status ConvertStatus(const grpc::Status& status) const;

  std::string address;
  std::string token;
  std::shared_ptr<grpc::Channel> grpc;
};

}  // namespace anyview
