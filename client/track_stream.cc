#include "client/track_stream.h"

#include "client/internal/site_router.h"
#include "core/base/status_macros.h"
#include "wire/conversions.h"
#include "wire/track_conversions.h"

namespace anyview {

TrackStream::TrackStream(std::string address, ModelChoice model, const Site& site, Handler handler,
                         const TrackStreamOptions& options)
    : router_(std::make_unique<SiteRouter>(std::move(address), std::move(model), site,
                                           std::move(handler), options)) {}

TrackStream::~TrackStream() { Close().IgnoreError(); }

absl::Status TrackStream::Send(const Sweep& sweep) {
  ASSIGN_OR_RETURN(const bool with_intensity, router_->WaitUntilWritable());
  for (const PointCloud& chunk : sweep.chunks) {
    if (const absl::Status status = Validate(chunk); !status.ok())
      return router_->RejectSweep(sweep.timestamp, status);
  }
  const TrackStreamOptions& options = router_->options();
  auto requests = std::make_shared<SweepLog::Requests>(EncodeSweep(
      sweep, with_intensity, options.compact ? PointEncoding::kCompact : PointEncoding::kExact));
  requests->back().set_lossless(options.lossless);
  return router_->WriteSweep(requests);
}

absl::Status TrackStream::Close() { return router_->Finish(); }

}  // namespace anyview
