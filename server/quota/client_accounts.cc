#include "server/quota/client_accounts.h"

namespace anyview {

ClientAccounts::ClientAccounts(const Limits& limits, Metrics& metrics)
    : client_fraction_(limits.client_fraction),
      metrics_(metrics),
      calls_({reason::kTooManyStreams, "open streams and calls", "--max-streams"}, limits.streams),
      sessions_({reason::kTooManySessions, "open sessions", "--max-sessions"}, limits.sessions,
                &metrics.open_sessions()),
      memory_({reason::kOutOfMemory, "bytes", "5/8 of --max-memory-mib"},
              limits.application_bytes(), &metrics.memory()) {
  metrics.memory_limit().Set(static_cast<double>(memory_.limit()));
}

ClientAccount& ClientAccounts::GetOrCreate(const std::string& name) {
  std::unique_ptr<ClientAccount>& account = accounts_[name];
  if (!account) {
    // NOLINTNEXTLINE(modernize-make-unique): the quotas are immovable, so braces must build them.
    account.reset(new ClientAccount{
        name, metrics_.RegisterClient(name), {calls_, name}, {sessions_, name}, {memory_, name}});
  }
  return *account;
}

void ClientAccounts::SetActiveClients(const std::set<std::string>& names) {
  for (const std::string& name : names) {
    ClientAccount& account = GetOrCreate(name);
    for (ResourceQuota* quota : {&account.calls, &account.sessions, &account.memory})
      quota->SetFraction(names.size() > 1 ? client_fraction_ : 1);
  }
  metrics_.SetClients(names);
}

}  // namespace anyview
