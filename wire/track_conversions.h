#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "anyview/v1/track.pb.h"
#include "core/base/errors.h"
#include "core/track/site.h"
#include "core/track/track.h"
#include "wire/conversions.h"

namespace anyview {

namespace reason {
inline constexpr Reason kOverloaded{"OVERLOADED", absl::StatusCode::kResourceExhausted};
}  // namespace reason

// Returns a request for each chunk, and at least one. The last has `end_sweep` and the timestamp. A
// chunk of over kMaxPointsPerCall points is split. The chunks must be valid.
std::vector<v1::TrackRequest> EncodeSweep(const Sweep& sweep, bool with_intensity,
                                          PointEncoding encoding);

void ToMessage(const Site& site, v1::Site& message);
// Fails with BAD_SITE if a line has no start or no end, and with the errors of Validate(Site).
absl::StatusOr<Site> FromMessage(const v1::Site& message);

void ToMessage(const TrackUpdate& update, v1::TrackUpdate& message);
// Omits the events whose type this release does not know.
TrackUpdate FromMessage(const v1::TrackUpdate& message);

}  // namespace anyview
