#pragma once

#include <atomic>

#include "server/auth/token_store.h"
#include "server/capture/capture.h"
#include "server/metrics/metrics.h"
#include "server/models/model_registry.h"
#include "server/quota/client_accounts.h"
#include "server/quota/worker_pool.h"
#include "server/server.h"

namespace anyview {

// The state that all calls of one server share. Every member is thread-safe.
struct ServerState {
  explicit ServerState(const ServerOptions& server_options);

  // Whether health checks report SERVING.
  bool IsReady() const { return !is_stopping && !registry.GetSnapshot()->models.empty(); }

  const ServerOptions options;
  Metrics metrics;
  ModelRegistry registry;
  ClientAccounts accounts;
  TokenStore tokens;
  ResourceQuota health_watches;
  const std::unique_ptr<Capture> capture;  // Null without --capture.
  std::atomic<bool> is_stopping = false;
  // Separate pools, so that a short task never queues behind a long one.
  WorkerPool bulk_workers;
  WorkerPool interactive_workers;
};

}  // namespace anyview
