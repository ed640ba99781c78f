#include "client/recognition_stream.h"

#include "client/internal/session_router.h"
#include "wire/conversions.h"

namespace anyview {
namespace {

// Keeps a message under 1 MB, the default limit of some proxies.
constexpr size_t kMaxPointsPerMessage = 32768;

}  // namespace

RecognitionStream::RecognitionStream(std::string address, ModelChoice model, Handler handler,
                                     const StreamOptions& options)
    : router_(std::make_unique<SessionRouter>(std::move(address), std::move(model),
                                              std::move(handler), options)) {}

RecognitionStream::~RecognitionStream() { Close(); }

void RecognitionStream::Send(const std::string& session, const PointCloud& points,
                             const ChunkFlags& flags) {
  auto entry = session_ids_.find(session);
  if (entry == session_ids_.end())
    entry = session_ids_.emplace(session, router_->OpenSession(session)).first;
  const std::string& id = entry->second;
  const auto write_chunk = [&](const PointCloud& part, const ChunkFlags& part_flags) {
    auto chunk = std::make_shared<v1::RecognizeRequest>();
    ToMessage(part, *chunk->mutable_points(),
              !part.intensity.empty() && router_->NeedsIntensity(id));
    chunk->set_end_view(part_flags.end_view);
    chunk->set_skip_verdict(part_flags.skip_verdict);
    chunk->set_last(part_flags.last);
    chunk->set_cancel(part_flags.cancel);
    router_->WriteChunk(id, chunk);
  };

  if (const absl::Status status = Validate(points); !status.ok()) {
    router_->AbortSession(id, status);
  } else if (flags.cancel) {
    write_chunk({}, {.cancel = true});
  } else if (points.size() <= kMaxPointsPerMessage) {
    write_chunk(points, flags);
  } else {
    for (size_t first = 0; first < points.size(); first += kMaxPointsPerMessage)
      write_chunk(
          SliceRows(points, first, kMaxPointsPerMessage),
          first + kMaxPointsPerMessage < points.size() ? ChunkFlags{.skip_verdict = true} : flags);
  }
  if (flags.last || flags.cancel) session_ids_.erase(entry);
}

void RecognitionStream::Close() {
  while (!session_ids_.empty())
    Send(std::string(session_ids_.begin()->first), {}, {.cancel = true});
  router_->Finish();
}

}  // namespace anyview
