#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace anyview::world {

// The fine-grained categories of the procedural instances.
enum class Kind : uint8_t {
  kCar,
  kSuv,
  kVan,
  kPickup,
  kTruck,
  kTrailer,
  kBus,
  kExcavator,
  kPedestrian,
  kChild,
  kSeatedPerson,
  kBicycle,
  kBicyclist,
  kMotorcycle,
  kMotorcyclist,
  kPole,
  kBollard,
  kHydrant,
  kParkingMeter,
  kSign,
  kTrafficLight,
  kCone,
  kBarrier,
  kBin,
  kDumpster,
  kCabinet,
  kBench,
  kTable,
  kShelter,
  kCart,
  kTree,
  kBush,
  kHedge,
  kGrass,
  kPlanter,
  kEmbankment,
  kFence,
  kGuardrail,
  kWall,
  kBuilding,
  kPillar,
  kStairs,
  kCeiling,
  kContainer,
  kRack,
  kPallet,
  kForklift,
  kPile,
};

inline constexpr size_t kKindCount = static_cast<size_t>(Kind::kPile) + 1;

struct KindInfo {
  std::string_view name;
  // "car", "truck", "pedestrian" or "cyclist"; empty for clutter.
  std::string_view road_class;
};

// Indexed by Kind.
std::span<const KindInfo, kKindCount> GetKinds();

}  // namespace anyview::world
