#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/simulate/world/world.h"

// A street along the x axis with continuous traffic, seen from poles: two lanes, a cycle lane and a
// sidewalk on each side, within kTrafficHalfWidth of the axis. A signal 10 m past x = 0 is red for
// 15 s of every 40, so queues form across x = 0 and hide the lanes behind them.
namespace anyview::world {

inline constexpr double kTrafficHalfWidth = 13.5;
inline constexpr double kMaxTrafficDuration = 3600;
inline constexpr size_t kMaxTrafficSensorCount = 2;

struct TrafficScene;

// `options` must be valid, except that its duration may be up to kMaxTrafficDuration. Its layout
// and platform are ignored, and its meshes join the traffic. The default sensor has 64 beams and is
// 4.5 m high, and there is no rain by default.
std::shared_ptr<const TrafficScene> GenerateTraffic(WorldOptions options, uint64_t seed);

// Sensor 0 is at the kerb with negative y, and sensor 1 at the opposite one. The instances are
// those that are present at `timestamp`; Instance::id identifies them.
SimulatedSweep RenderTraffic(const TrafficScene& traffic, double timestamp, size_t sensor = 0);

}  // namespace anyview::world
