#include "client/internal/target.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>
#include <random>
#include <thread>
#include <vector>

#include "wire/address.h"

namespace anyview {
namespace {

constexpr std::chrono::seconds kResolutionTimeout(1);

// Returns the addresses of HOST:PORT as "A.B.C.D:PORT" or "[IPV6]:PORT", in the resolver's order.
std::vector<std::string> ResolveName(const std::string& name) {
  const size_t colon = name.rfind(':');
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* results = nullptr;
  if (getaddrinfo(name.substr(0, colon).c_str(), nullptr, &hints, &results) != 0) return {};
  std::vector<std::string> addresses;
  for (const addrinfo* result = results; result != nullptr; result = result->ai_next) {
    std::array<char, NI_MAXHOST> host{};
    if (getnameinfo(result->ai_addr, result->ai_addrlen, host.data(), host.size(), nullptr, 0,
                    NI_NUMERICHOST) != 0)
      continue;
    addresses.push_back(result->ai_family == AF_INET6
                            ? fmt::format("[{}]{}", host.data(), name.substr(colon))
                            : host.data() + name.substr(colon));
  }
  freeaddrinfo(results);
  return addresses;
}

// getaddrinfo cannot be cancelled, so it runs on a thread that may outlive the call.
std::vector<std::string> ResolveNameWithTimeout(const std::string& name) {
  std::packaged_task task([name] { return ResolveName(name); });
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  if (result.wait_for(kResolutionTimeout) != std::future_status::ready) return {};
  return result.get();
}

bool IsIpv6(const std::string& address) { return address.starts_with('['); }

bool IsProxyConfigured() {
  return std::ranges::any_of(std::array{"grpc_proxy", "https_proxy", "http_proxy"},
                             [](const char* variable) {
                               const char* value = std::getenv(variable);
                               return value != nullptr && *value != '\0';
                             });
}

// The address family that the resolver prefers stays first: the other may be unreachable.
std::string MakeShuffledUri(std::vector<std::string> addresses) {
  const bool prefer_ipv6 = IsIpv6(addresses.front());
  std::ranges::shuffle(addresses, std::random_device());
  std::ranges::partition(
      addresses, [&](const std::string& address) { return IsIpv6(address) == prefer_ipv6; });
  if (std::ranges::none_of(addresses, IsIpv6)) return "ipv4:" + absl::StrJoin(addresses, ",");
  for (std::string& address : addresses) {
    if (!IsIpv6(address)) address = "[::ffff:" + absl::StrReplaceAll(address, {{":", "]:"}});
  }
  return "ipv6:" + absl::StrJoin(addresses, ",");
}

}  // namespace

Target SelectTarget(const std::string& address) {
  // gRPC would send even loopback traffic through $https_proxy.
  Target unchanged{.uri = address, .bypass_proxy = IsLoopback(address)};
  if (unchanged.bypass_proxy) return unchanged;
  if ((address.starts_with("ipv4:") || address.starts_with("ipv6:")) &&
      address.find(',') != std::string::npos) {
    const absl::string_view list = absl::StripPrefix(absl::string_view(address).substr(5), "///");
    std::vector<std::string> addresses = absl::StrSplit(list, ',');
    std::ranges::shuffle(addresses, std::random_device());
    return {.uri = address.substr(0, 5) + absl::StrJoin(addresses, ","), .bypass_proxy = true};
  }
  const std::string name(absl::StripPrefix(address, "dns:///"));
  if (std::ranges::count(name, ':') != 1 || !CheckAddress(name).ok()) return unchanged;
  std::vector<std::string> addresses = ResolveNameWithTimeout(name);
  if (addresses.size() < 2 || (IsProxyConfigured() && !std::ranges::all_of(addresses, IsLoopback)))
    return unchanged;
  return {.uri = MakeShuffledUri(std::move(addresses)), .authority = name, .bypass_proxy = true};
}

}  // namespace anyview
