#pragma once

#include <map>
#include <set>
#include <string>

#include "server/metrics/metrics.h"
#include "server/quota/limits.h"
#include "server/quota/resource_quota.h"

namespace anyview {

// The quotas and counters that all tokens with one name share.
struct ClientAccount {
  std::string name;
  ClientMetrics metrics;
  ResourceQuota calls;
  ResourceQuota sessions;
  ResourceQuota memory;
};

// The server-wide quotas, and each client's account. The accounts and call_count() are
// thread-safe; the other methods must be called from one thread at a time.
class ClientAccounts {
 public:
  ClientAccounts(const Limits& limits, Metrics& metrics);

  // The account lives as long as this object, so its usage persists across token reloads.
  ClientAccount& GetOrCreate(const std::string& name);

  // Limits each client to limits.client_fraction if there are several `names`, and otherwise only
  // to the server-wide quotas.
  void SetActiveClients(const std::set<std::string>& names);

  size_t call_count() const { return calls_.used(); }

 private:
  double client_fraction_;
  Metrics& metrics_;
  ResourceQuota calls_;
  ResourceQuota sessions_;
  ResourceQuota memory_;
  std::map<std::string, std::unique_ptr<ClientAccount>> accounts_;
};

}  // namespace anyview
