#include "server/rpc/server_state.h"

#include "core/base/parallel.h"

namespace anyview {

ServerState::ServerState(const ServerOptions& server_options)
    : options(server_options),
      registry(options.models, metrics),
      accounts(options.limits, metrics),
      tokens(options.tokens, accounts),
      health_watches({reason::kTooManyStreams, "health watches", "--max-streams"},
                     options.limits.streams),
      capture(options.capture.directory.empty()
                  ? nullptr
                  : std::make_unique<Capture>(options.capture, metrics)),
      bulk_workers(options.threads > 0 ? options.threads : CountAvailableCores(), Priority::kBulk),
      interactive_workers(static_cast<int>(bulk_workers.thread_count()), Priority::kInteractive) {}

}  // namespace anyview
