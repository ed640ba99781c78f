#pragma once

#include "core/simulate/world/body.h"
#include "core/simulate/world/kinds.h"

// The procedural generator of each kind. A generator adds solids to an empty body.
namespace anyview::world {

// What a layout requires of a body. Each generator reads the fields that apply to its kind.
struct BodySpec {
  double length = 0;  // Of a kind that fills a span, such as a wall. 0 selects a random length.
  double width = 0;   // Of a ceiling.
  double height = 0;  // Of a wall, pillar, rack or ceiling. 0 selects a random height.
  double speed = 0;   // In m/s. A person with a positive speed walks.
  double time = 0;    // In seconds; advances a person's gait.
};

// The same arguments give the same body. `spec.time` changes only a person's posture.
Body GenerateBody(Kind kind, const BodySpec& spec, uint64_t seed);

// Whether instances of `kind` pitch and roll with the ground, instead of staying vertical.
bool FollowsSlope(Kind kind);

using BodyGenerator = void(const BodySpec& spec, Sampler& random, Body& body);

// vehicles.cc
BodyGenerator GenerateCar, GenerateSuv, GenerateVan, GeneratePickup, GenerateTruck, GenerateTrailer,
    GenerateBus, GenerateExcavator, GenerateForklift;
// people.cc
BodyGenerator GeneratePedestrian, GenerateChild, GenerateSeatedPerson, GenerateBicycle,
    GenerateBicyclist, GenerateMotorcycle, GenerateMotorcyclist;
// furniture.cc
BodyGenerator GeneratePole, GenerateBollard, GenerateHydrant, GenerateParkingMeter, GenerateSign,
    GenerateTrafficLight, GenerateCone, GenerateBarrier, GenerateBin, GenerateDumpster,
    GenerateCabinet, GenerateBench, GenerateTable, GenerateShelter, GenerateCart;
// vegetation.cc
BodyGenerator GenerateTree, GenerateBush, GenerateHedge, GenerateGrass, GeneratePlanter,
    GenerateEmbankment;
// structures.cc
BodyGenerator GenerateFence, GenerateGuardrail, GenerateWall, GenerateBuilding, GeneratePillar,
    GenerateStairs, GenerateCeiling, GenerateContainer, GenerateRack, GeneratePallet, GeneratePile;

}  // namespace anyview::world
