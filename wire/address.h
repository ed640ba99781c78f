#pragma once

#include <absl/strings/numbers.h>
#include <arpa/inet.h>

#include <string>

#include "core/base/errors.h"

// HOST:PORT addresses, for both the server and the client.
namespace anyview {

// Returns INVALID_ARGUMENT unless `address` is HOST:PORT with a port from 0 to 65535.
inline absl::Status CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > 65535) {
    return InvalidArgumentError("'{}' is not an address: use HOST:PORT, such as 127.0.0.1:50051",
                                address);
  }
  return absl::OkStatus();
}

// Whether the host of HOST:PORT is localhost, [::1] or in 127.0.0.0/8. Resolves no name.
inline bool IsLoopback(const std::string& address) {
  const std::string host = address.substr(0, address.rfind(':'));
  in_addr numeric{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &numeric) == 1 && ntohl(numeric.s_addr) >> 24 == 127);
}

}  // namespace anyview
