#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/random.h"
#include "core/cloud/point_cloud.h"

namespace anyview {

// The orders in which a sensor may deliver a view's points.
enum class ArrivalPattern : uint8_t {
  kAzimuth,  // The cloud's row order if it advances horizontally, or else along a random heading.
  kRandom,
  kSortedBeams,    // Beam by beam, in ascending or descending elevation.
  kShuffledBeams,  // Beam by beam from a random elevation, with neighbouring beams permuted.
  kRecorded,       // The cloud's row order, which seldom matches a simulated pattern exactly.
};

inline constexpr std::array kArrivalPatterns = {
    ArrivalPattern::kAzimuth, ArrivalPattern::kRandom, ArrivalPattern::kSortedBeams,
    ArrivalPattern::kShuffledBeams, ArrivalPattern::kRecorded};
inline constexpr size_t kSimulatedPatternCount = 4;  // A prefix of kArrivalPatterns.

// Returns a permutation of the cloud's row indices that follows `pattern`.
std::vector<size_t> SampleArrivalOrder(const PointCloud& cloud, ArrivalPattern pattern,
                                       double lattice_step, Random& random);

}  // namespace anyview
