#pragma once

#include <string>

namespace anyview {

// The gRPC target of one new channel.
struct Target {
  std::string uri;
  std::string authority;  // The name for TLS and :authority. Empty means gRPC's default.
  bool bypass_proxy = false;
};

// gRPC connects to the first reachable address of a name, and 1.51 cannot shuffle them. If
// `address` has several (HOST:PORT, dns:///HOST:PORT, or an ipv4: or ipv6: list), returns them in a
// random order, so that channels spread over the replicas. Otherwise returns `address`, as it does
// if name resolution fails or takes over 1 s, or if an HTTP proxy is configured for a remote name.
Target SelectTarget(const std::string& address);

}  // namespace anyview
