#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "client/credentials.h"
#include "client/model_choice.h"
#include "core/track/site.h"
#include "core/track/track.h"

namespace anyview {

struct TrackStreamOptions {
  Credentials credentials;
  // TrackReply::checkpoint of an earlier stream with the same site.
  std::string checkpoint;
  // Process every sweep, as for a recording. Otherwise a server that has fallen behind the
  // timestamps skips sweeps, with OVERLOADED, until it has caught up.
  bool lossless = false;
  // Round the points to centimetres, and send 2 to 4 bytes for each instead of 12 or 24.
  bool compact = false;
  // Send blocks while this many sweeps have no reply.
  size_t max_pending_sweeps = 4;
  // A checkpoint is requested whenever the sweeps kept for replay exceed this size.
  size_t replay_bytes = size_t{64} << 20;
  // How long the site is retried after a connection failure while no new sweep gets a reply.
  std::chrono::milliseconds failover = std::chrono::seconds(20);
};

// The reply to one sweep.
struct TrackReply {
  double timestamp = 0;  // As sent.
  // After an error the site continues as if the sweep had not been sent.
  absl::StatusOr<TrackUpdate> update;
  double lag_seconds = 0;  // How far the server had fallen behind the timestamps.
  // It changes only if no replica has this version any more, and ModelChoice::version is empty. The
  // tracks then keep their ids and motion, and are classified anew.
  std::string model_version;
  std::string checkpoint;  // The state after this sweep. Empty in most replies.
};

class SiteRouter;

// Streams the sweeps of one site to a server. After a connection failure or a `drain` it resumes
// on a new connection from the latest checkpoint, with the results of an unbroken stream. Call it
// from one thread at a time.
class TrackStream {
 public:
  // Receives exactly one reply for each sweep, in order, unless the stream fails. Calls are
  // serialized and usually on another thread. The handler must not call the stream.
  using Handler = std::function<void(const TrackReply& reply)>;

  // `address` is HOST:PORT. The connection is made by the first Send.
  TrackStream(std::string address, ModelChoice model, const Site& site, Handler handler,
              const TrackStreamOptions& options = {});
  TrackStream(const TrackStream&) = delete;
  TrackStream& operator=(const TrackStream&) = delete;
  ~TrackStream();

  // Blocks under flow control and during a failover. An error means that the stream has failed for
  // good, as with UNKNOWN_MODEL, BAD_SITE or CONNECTION_LOST. A sweep's own error goes to the
  // handler.
  absl::Status Send(const Sweep& sweep);

  // Waits until the handler has received every reply, and disconnects. Returns the stream's error,
  // if it has failed.
  absl::Status Close();

 private:
  std::unique_ptr<SiteRouter> router_;
};

}  // namespace anyview
