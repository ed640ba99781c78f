#include "client/internal/channel.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>

#include "client/internal/target.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "wire/address.h"
#include "wire/grpc_status.h"

namespace anyview {
namespace {

// Leaves `text` unchanged if `file` is empty.
absl::Status ReadOptionalFile(const std::string& file, std::string& text) {
  if (file.empty()) return absl::OkStatus();
  absl::StatusOr<std::string> bytes = ReadFile(file, size_t{16} << 20);
  if (!bytes.ok()) return AnnotateStatus(file, bytes.status());
  text = *std::move(bytes);
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadToken(const Credentials& credentials) {
  std::string token = credentials.token;
  RETURN_IF_ERROR(ReadOptionalFile(credentials.token_file, token));
  if (token.starts_with("\xef\xbb\xbf")) token.erase(0, 3);
  absl::StripAsciiWhitespace(&token);
  // gRPC aborts on a header with a control character.
  if (!std::ranges::all_of(token, absl::ascii_isgraph))
    return InvalidArgumentError("the token must be one word of printable ASCII, without its name");
  return token;
}

}  // namespace

absl::StatusOr<Channel> Channel::Open(const std::string& address, const Credentials& credentials) {
  ASSIGN_OR_RETURN(std::string token, ReadToken(credentials));
  grpc::SslCredentialsOptions pem;
  RETURN_IF_ERROR(ReadOptionalFile(credentials.ca_file, pem.pem_root_certs));
  RETURN_IF_ERROR(ReadOptionalFile(credentials.certificate_file, pem.pem_cert_chain));
  RETURN_IF_ERROR(ReadOptionalFile(credentials.key_file, pem.pem_private_key));
  if (pem.pem_cert_chain.empty() != pem.pem_private_key.empty())
    return InvalidArgumentError("the client certificate and its key must both be set");
  // An empty file would make gRPC trust the system's CAs instead.
  if (!credentials.ca_file.empty() && !absl::StrContains(pem.pem_root_certs, "-----BEGIN"))
    return InvalidArgumentError("{} contains no PEM certificate", credentials.ca_file);
  const bool tls = credentials.tls || !credentials.ca_file.empty() ||
                   !credentials.certificate_file.empty() || !credentials.server_name.empty();
  if (!tls && !token.empty() && !IsLoopback(address) && !credentials.insecure)
    return InvalidArgumentError(
        "the token would be sent to {} in plain text: use TLS, or set insecure (--insecure) if the "
        "network is trusted",
        address);

  const Target target = SelectTarget(address);
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10000);
  // Newer gRPC releases time keepalive pings out by this instead, after 60 s by default.
  arguments.SetInt("grpc.http2.ping_timeout_ms", 10000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // gRPC's retries would buffer a second copy of every chunk.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  if (target.bypass_proxy) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!credentials.server_name.empty()) {
    arguments.SetSslTargetNameOverride(credentials.server_name);
  } else if (!target.authority.empty()) {
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, target.authority);
  }
  arguments.SetMaxReceiveMessageSize(-1);
  return Channel{
      address, std::move(token),
      grpc::CreateCustomChannel(
          target.uri, tls ? grpc::SslCredentials(pem) : grpc::InsecureChannelCredentials(),
          arguments)};
}

void Channel::AddAuthorization(grpc::ClientContext& context) const {
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
}

absl::Status Channel::ConvertStatus(const grpc::Status& status) const {
  absl::Status converted = FromGrpc(status);
  if (!GetReason(converted).empty()) return converted;
  const std::string message = status.error_message();
  if (absl::IsResourceExhausted(converted) && absl::StrContains(message, "larger than max"))
    return MakeError(reason::kTooLarge, "the message exceeds the server's --max-message-mib: {}",
                     message);
  // A stopping server cancels calls, a proxy that lost its backend resets them, and an overloaded
  // server drops connections.
  if (converted.ok() || absl::IsUnavailable(converted) || absl::IsCancelled(converted) ||
      absl::IsInternal(converted) || absl::IsUnknown(converted) ||
      absl::IsResourceExhausted(converted)) {
    return MakeError(reason::kConnectionLost, "no connection to the server at {}: {}", address,
                     converted.ok() ? "the server closed the stream" : message);
  }
  return converted;
}

}  // namespace anyview
