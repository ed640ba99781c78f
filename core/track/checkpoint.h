#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <string_view>

#include "core/track/site.h"
#include "core/track/tracker_state.h"

// A checkpoint is a magic number, a format version, digests of the model's version and of the site,
// the fields of a TrackerState in little-endian order, and the SHA-256 of all of these.
namespace anyview {

std::string EncodeCheckpoint(const TrackerState& state, const std::shared_ptr<const Model>& model,
                             const Site& site);

// Fails with BAD_CHECKPOINT. Any bytes are safe: every field is checked against its range.
absl::StatusOr<TrackerState> DecodeCheckpoint(std::string_view bytes,
                                              const std::shared_ptr<const Model>& model,
                                              const Site& site);

// Returns kMaxTrackCount, or less if so many tracks might not fit in a checkpoint.
size_t GetMaxTrackCount(const Model& model, const Site& site);

}  // namespace anyview
