#include "core/simulate/world/lots.h"

namespace anyview::world {
namespace {

using enum Kind;

Kind SamplePersonKind(Sampler& random) {
  return random.SampleBernoulli(0.07) ? kChild : kPedestrian;
}

// Returns the spacing of a short row of `kind`, or 0 if the kind does not occur in rows.
double SampleRowSpacing(Kind kind, Sampler& random) {
  switch (kind) {
    case kBollard:
    case kCone:
      return random(0.9, 3);
    case kBin:
    case kBicycle:
    case kMotorcycle:
      return random(0.75, 1.2);
    case kPallet:
    case kBush:
    case kPlanter:
      return random(1.25, 2);
    default:
      return 0;
  }
}

}  // namespace

KindWeights GetTrafficKinds() {
  static constexpr Weighted<Kind> kWeights[] = {{kCar, 44},         {kSuv, 21},     {kVan, 10},
                                                {kPickup, 5},       {kTruck, 9},    {kBus, 5},
                                                {kMotorcyclist, 4}, {kBicyclist, 2}};
  return kWeights;
}

KindWeights GetParkedKinds() {
  static constexpr Weighted<Kind> kWeights[] = {{kCar, 52},   {kSuv, 24},      {kVan, 12},
                                                {kPickup, 6}, {kTruck, 3},     {kTrailer, 0.6},
                                                {kBus, 0.4},  {kMotorcycle, 2}};
  return kWeights;
}

KindWeights GetStreetFurnitureKinds() {
  static constexpr Weighted<Kind> kWeights[] = {
      {kPole, 12},       {kSign, 14},   {kBollard, 5}, {kHydrant, 3},      {kParkingMeter, 3},
      {kBin, 6},         {kCabinet, 7}, {kBench, 3},   {kTable, 1.5},      {kShelter, 1},
      {kCone, 3},        {kBarrier, 3}, {kPlanter, 4}, {kBush, 8},         {kTree, 6},
      {kPile, 6},        {kPillar, 3},  {kBicycle, 3}, {kMotorcycle, 1.5}, {kCart, 1},
      {kDumpster, 1.5},  {kStairs, 1},  {kFence, 2},   {kWall, 2},         {kTrafficLight, 2},
      {kContainer, 0.7}, {kHedge, 2},   {kGrass, 2}};
  return kWeights;
}

KindWeights GetIndustrialKinds() {
  static constexpr Weighted<Kind> kWeights[] = {
      {kPallet, 10}, {kPile, 9},    {kCabinet, 4},  {kCart, 3},     {kForklift, 2}, {kBin, 3},
      {kCone, 2},    {kBollard, 2}, {kBarrier, 2},  {kDumpster, 2}, {kRack, 3},     {kSign, 2},
      {kTable, 1},   {kFence, 1.5}, {kStairs, 0.7}, {kContainer, 1}};
  return kWeights;
}

void ScatterObjects(SceneBuilder& builder, KindWeights kinds, const Area& area, double density) {
  Sampler& random = builder.random();
  for (size_t i = builder.SampleCount(area, density); i > 0; --i) {
    const Kind kind = random.SampleWeighted(kinds);
    Placement placement = builder.SamplePlacement(area);
    if (random.SampleBernoulli(0.75)) {
      placement.yaw = random.SampleBernoulli(0.5) ? 0 : kPi;
      placement.yaw += random.SampleNormal(0.05);
    }
    const double spacing = random.SampleBernoulli(0.35) ? SampleRowSpacing(kind, random) : 0;
    if (spacing > 0 && (kind == kBicycle || kind == kMotorcycle)) placement.yaw = kPi / 2;
    if (!builder.TryAdd(kind, placement)) continue;
    for (int j = spacing > 0 ? random.SampleInteger(1, 6) : 0; j > 0; --j) {
      placement.x += spacing;
      if (placement.x < area.x.max) builder.TryAdd(kind, placement);
    }
    if (kind == kBench && random.SampleBernoulli(0.5)) {
      const double offset = random(-0.4, 0.4);
      builder.AddOverlapping(
          kSeatedPerson, {placement.x + offset * std::cos(placement.yaw),
                          placement.y + offset * std::sin(placement.yaw), placement.yaw - kPi / 2});
    }
  }
}

void ScatterPeople(SceneBuilder& builder, const Area& area, double density, bool is_along_x) {
  Sampler& random = builder.random();
  for (size_t i = builder.SampleCount(area, density); i > 0; --i) {
    Placement leader = builder.SamplePlacement(area);
    leader.speed = random.SampleOrZero(0.68, 0.7, 1.9);
    if (is_along_x && leader.speed > 0 && random.SampleBernoulli(0.9))
      leader.yaw = random.SampleBernoulli(0.5) ? 0 : kPi;
    if (random.SampleBernoulli(0.05)) {
      leader.speed *= 2.5;
      builder.TryAdd(kBicyclist, leader);
      continue;
    }
    Placement member = leader;
    for (int j = random.SampleWeighted<int>({{1, 60}, {2, 25}, {3, 9}, {4, 3}, {7, 3}}); j > 0;
         --j) {
      builder.TryAdd(SamplePersonKind(random), member);
      // Walking groups are abreast; standing ones face in any direction.
      const double direction = leader.yaw + kPi / 2 + random.SampleNormal(j > 3 ? 1.5 : 0.45);
      const double distance = random(0.6, 1.1);
      member.x += distance * std::cos(direction);
      member.y += distance * std::sin(direction);
      if (leader.speed == 0) member.yaw = random.SampleAngle();
    }
  }
}

void AddBystanders(SceneBuilder& builder, size_t count) {
  Sampler& random = builder.random();
  const Scene& scene = builder.scene();
  const size_t object_count = scene.objects.size();
  builder.SetQuarterTurns(0);
  for (size_t i = object_count > 0 ? 6 * count : 0; i > 0 && count > 0; --i) {
    const SceneObject& object = scene.objects[random.SampleIndex(object_count)];
    const Placement anchor = object.placement;
    const Bounds bounds = object.body.ComputeBounds(/*max_bottom=*/1.2);
    if (anchor.speed > 0 || bounds.empty()) continue;
    const double along = random(bounds.min.x, bounds.max.x);
    const double gap = random(0.3, 0.7);
    const double across = random.SampleBernoulli(0.5) ? bounds.max.y + gap : bounds.min.y - gap;
    const Placement placement{
        anchor.x + along * std::cos(anchor.yaw) - across * std::sin(anchor.yaw),
        anchor.y + along * std::sin(anchor.yaw) + across * std::cos(anchor.yaw),
        random.SampleAngle()};
    if (std::hypot(placement.x - scene.rig.placement.x, placement.y - scene.rig.placement.y) < 45 &&
        builder.TryAdd(SamplePersonKind(random), placement)) {
      --count;
    }
  }
}

void AddRegularRow(SceneBuilder& builder, Kind kind, Interval x, double y, double spacing) {
  for (double position = x.min + builder.random()(0, spacing); position < x.max;
       position += spacing) {
    builder.TryAdd(kind, {position, y});
  }
}

void AddBoundary(SceneBuilder& builder, Interval x, double y) {
  Sampler& random = builder.random();
  for (double start = x.min; start < x.max - 1;) {
    const Kind kind = random.SampleWeighted<Kind>(
        {{kFence, 8}, {kHedge, 7}, {kWall, 5}, {kBarrier, 2}, {kGuardrail, 1}, {kEmbankment, 0.5}});
    const double length = std::min(x.max - start, random.SampleLogUniform(2.5, 30));
    builder.TryAdd(kind, {start + length / 2, y}, {.length = length});
    start += length + 0.6 + random.SampleOrZero(0.5, 0.5, 6);
  }
}

void AddBuildingRow(SceneBuilder& builder, Interval x, double y) {
  Sampler& random = builder.random();
  for (double start = x.min; start < x.max - 4;) {
    const double length = std::min(x.max - start, random(7, 35));
    builder.TryAdd(kBuilding, {start + length / 2, y + random.SampleOrZero(0.5, 0, 3)},
                   {.length = length});
    start += length + 0.1 + random.SampleOrZero(0.45, 1, 10);
  }
}

void FillWithParkedVehicles(SceneBuilder& builder, const Area& area) {
  Sampler& random = builder.random();
  const double occupancy = random(0.2, 0.95);
  const double skew = random.SampleOrZero(0.25, -0.7, 0.7);
  const double bay_width = random(2.35, 2.9) / std::cos(skew);
  const double aisle_width = random(5.5, 7.5);
  bool is_before_aisle = random.SampleBernoulli(0.5);
  for (double y = area.y.min + 2.6; y < area.y.max - 2.4; is_before_aisle = !is_before_aisle) {
    for (double x = area.x.min + 1.5; x < area.x.max - 1.2; x += bay_width) {
      if (!random.SampleBernoulli(occupancy)) continue;
      const double yaw = random.SampleSign() * kPi / 2 + skew;
      const Kind kind = random.SampleWeighted(GetParkedKinds());
      builder.TryAdd(kind, {x + random.SampleNormal(0.12), y + random.SampleNormal(0.25),
                            yaw + random.SampleNormal(0.035)});
    }
    y += 5.4 + (is_before_aisle ? aisle_width : 0);
  }
}

void FillWithVegetation(SceneBuilder& builder, const Area& area) {
  static constexpr Weighted<Kind> kWeights[] = {{kTree, 10}, {kBush, 10},      {kGrass, 4},
                                                {kHedge, 2}, {kEmbankment, 1}, {kPole, 1},
                                                {kSign, 1},  {kBench, 0.7},    {kPile, 1}};
  ScatterObjects(builder, kWeights, area, builder.random().SampleLogUniform(0.012, 0.08));
}

void FillWithStorage(SceneBuilder& builder, const Area& area) {
  static constexpr Weighted<Kind> kWeights[] = {{kTruck, 4},       {kTrailer, 2}, {kVan, 2},
                                                {kContainer, 4},   {kPickup, 1},  {kBus, 0.7},
                                                {kExcavator, 1.5}, {kCar, 2},     {kEmbankment, 2}};
  Sampler& random = builder.random();
  ScatterObjects(builder, kWeights, area, random(0.002, 0.008));
  ScatterObjects(builder, GetIndustrialKinds(), area, random.SampleLogUniform(0.006, 0.03));
}

}  // namespace anyview::world
