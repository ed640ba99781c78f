#pragma once

#include <span>
#include <vector>

#include "core/track/object_track.h"

namespace anyview {

// Global nearest neighbour association. Returns the index of each track's observation, or -1.
std::vector<int> AssociateObservations(std::span<const ObjectTrack> tracks,
                                       std::span<const Observation> observations,
                                       const Vec3& sensor);

// Returns, for each track, whether it follows a part of the object that a better track follows.
std::vector<bool> FindDuplicateTracks(std::span<const ObjectTrack> tracks);

}  // namespace anyview
