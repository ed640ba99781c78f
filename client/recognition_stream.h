#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "client/credentials.h"
#include "client/model_choice.h"
#include "core/cloud/point_cloud.h"
#include "core/recognize/verdict.h"

namespace anyview {

// See RecognizeRequest in recognizer.proto.
struct ChunkFlags {
  bool end_view = false;
  bool skip_verdict = false;
  bool last = false;
  bool cancel = false;
};

struct StreamOptions {
  Credentials credentials;
  // The limit on the chunks kept for replay, over all sessions. Above it, the largest sessions
  // continue without their chunks, and fail if the connection does.
  size_t replay_bytes = size_t{256} << 20;
  // How long a session is retried after a connection failure while no new chunk is acknowledged.
  std::chrono::milliseconds failover = std::chrono::seconds(20);
  // If set, sessions that are unfinished this long after construction fail with DEADLINE_EXCEEDED.
  std::optional<std::chrono::milliseconds> timeout;
};

class SessionRouter;

// Streams many objects to a server, one session per object. It numbers and splits the chunks, omits
// intensity unless the model needs it, reads concurrently with writing, and handles `drain`. If the
// connection fails, it replays the open sessions on a new one. Call it from one thread at a time.
class RecognitionStream {
 public:
  // Receives each session's interim verdicts in order, and then exactly one final verdict or error.
  // Calls are serialized and usually on another thread. The handler must not call the stream.
  using Handler =
      std::function<void(const std::string& session, const absl::StatusOr<Verdict>& verdict)>;

  RecognitionStream(std::string address, ModelChoice model, Handler handler,
                    const StreamOptions& options = {});
  RecognitionStream(const RecognitionStream&) = delete;
  RecognitionStream& operator=(const RecognitionStream&) = delete;
  ~RecognitionStream();

  // The first chunk under a name opens its session, and `last` or `cancel` frees the name. After an
  // error, the session's remaining chunks are dropped, so a partial object never gets a final
  // verdict. Blocks under flow control.
  void Send(const std::string& session, const PointCloud& points, const ChunkFlags& flags = {});

  // Cancels the unfinished sessions, and waits until the handler has received every result.
  void Close();

 private:
  std::unique_ptr<SessionRouter> router_;
  std::unordered_map<std::string, std::string> session_ids_;  // Wire IDs, by session name.
};

}  // namespace anyview
