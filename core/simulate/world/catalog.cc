#include "core/simulate/world/catalog.h"

#include <algorithm>
#include <array>

namespace anyview::world {
namespace {

enum Alignment : uint8_t { kVertical, kSloped };

struct CatalogEntry {
  KindInfo info;
  BodyGenerator* generate;
  Alignment alignment;
};

// In the order of Kind.
constexpr CatalogEntry kCatalog[] = {
    {{"car", "car"}, GenerateCar, kSloped},
    {{"suv", "car"}, GenerateSuv, kSloped},
    {{"van", "car"}, GenerateVan, kSloped},
    {{"pickup", "car"}, GeneratePickup, kSloped},
    {{"truck", "truck"}, GenerateTruck, kSloped},
    {{"trailer", "truck"}, GenerateTrailer, kSloped},
    {{"bus", "truck"}, GenerateBus, kSloped},
    {{"excavator", "truck"}, GenerateExcavator, kSloped},
    {{"pedestrian", "pedestrian"}, GeneratePedestrian, kVertical},
    {{"child", "pedestrian"}, GenerateChild, kVertical},
    {{"seated_person", "pedestrian"}, GenerateSeatedPerson, kVertical},
    {{"bicycle", "cyclist"}, GenerateBicycle, kSloped},
    {{"bicyclist", "cyclist"}, GenerateBicyclist, kSloped},
    {{"motorcycle", "cyclist"}, GenerateMotorcycle, kSloped},
    {{"motorcyclist", "cyclist"}, GenerateMotorcyclist, kSloped},
    {{"pole", ""}, GeneratePole, kVertical},
    {{"bollard", ""}, GenerateBollard, kVertical},
    {{"hydrant", ""}, GenerateHydrant, kVertical},
    {{"parking_meter", ""}, GenerateParkingMeter, kVertical},
    {{"sign", ""}, GenerateSign, kVertical},
    {{"traffic_light", ""}, GenerateTrafficLight, kVertical},
    {{"cone", ""}, GenerateCone, kVertical},
    {{"barrier", ""}, GenerateBarrier, kSloped},
    {{"bin", ""}, GenerateBin, kVertical},
    {{"dumpster", ""}, GenerateDumpster, kSloped},
    {{"cabinet", ""}, GenerateCabinet, kVertical},
    {{"bench", ""}, GenerateBench, kSloped},
    {{"table", ""}, GenerateTable, kVertical},
    {{"shelter", ""}, GenerateShelter, kVertical},
    {{"cart", ""}, GenerateCart, kSloped},
    {{"tree", ""}, GenerateTree, kVertical},
    {{"bush", ""}, GenerateBush, kVertical},
    {{"hedge", ""}, GenerateHedge, kSloped},
    {{"grass", ""}, GenerateGrass, kSloped},
    {{"planter", ""}, GeneratePlanter, kVertical},
    {{"embankment", ""}, GenerateEmbankment, kSloped},
    {{"fence", ""}, GenerateFence, kSloped},
    {{"guardrail", ""}, GenerateGuardrail, kSloped},
    {{"wall", ""}, GenerateWall, kVertical},
    {{"building", ""}, GenerateBuilding, kVertical},
    {{"pillar", ""}, GeneratePillar, kVertical},
    {{"stairs", ""}, GenerateStairs, kVertical},
    {{"ceiling", ""}, GenerateCeiling, kVertical},
    {{"container", ""}, GenerateContainer, kSloped},
    {{"rack", ""}, GenerateRack, kVertical},
    {{"pallet", ""}, GeneratePallet, kSloped},
    {{"forklift", ""}, GenerateForklift, kSloped},
    {{"pile", ""}, GeneratePile, kSloped},
};
static_assert(std::size(kCatalog) == kKindCount);

}  // namespace

std::span<const KindInfo, kKindCount> GetKinds() {
  static constexpr auto kKinds = [] {
    std::array<KindInfo, kKindCount> kinds;
    std::ranges::transform(kCatalog, kinds.begin(), &CatalogEntry::info);
    return kinds;
  }();
  return kKinds;
}

Body GenerateBody(Kind kind, const BodySpec& spec, uint64_t seed) {
  Sampler random(seed);
  Body body;
  kCatalog[static_cast<size_t>(kind)].generate(spec, random, body);
  return body;
}

bool FollowsSlope(Kind kind) { return kCatalog[static_cast<size_t>(kind)].alignment == kSloped; }

}  // namespace anyview::world
