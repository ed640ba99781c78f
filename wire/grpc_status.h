#pragma once

#include <grpcpp/support/status.h>

#include <string>

#include "core/base/errors.h"

// A failed call's message starts with its reason, as in "UNKNOWN_MODEL: ...". The prefixes that
// gRPC itself adds, "SERVER: " and "CLIENT: ", are not reasons.
//
// Header-only, because the Python module links the other conversions without gRPC.
namespace anyview {

inline grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  return {static_cast<grpc::StatusCode>(status.code()),
          GetReason(status) + ": " + GetMessage(status)};
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string text = status.error_message();
  const size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  const bool has_grpc_prefix = text.starts_with("SERVER: ") || text.starts_with("CLIENT: ");
  if (!has_grpc_prefix && end != std::string::npos && end > 0 && text.compare(end, 2, ": ") == 0) {
    return MakeStatus({text.substr(0, end), code}, text.substr(end + 2));
  }
  return {code, text};
}

}  // namespace anyview
