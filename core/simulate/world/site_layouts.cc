#include "core/simulate/world/layouts.h"
#include "core/simulate/world/lots.h"

namespace anyview::world {
namespace {

// Places the sensor at the origin. It moves along x, and stays within `max_distance`.
void PlaceSensorAtOrigin(SceneBuilder& builder, double max_distance) {
  Sampler& random = builder.random();
  const Platform platform = builder.scene().rig.platform;
  const double speed = random.SampleOrZero(0.7, 0.4, platform == Platform::kVehicle ? 4 : 1.5);
  builder.PlaceSensor({0, 0, platform == Platform::kPole ? random.SampleAngle() : 0,
                       std::min(speed, max_distance / (builder.duration() + 1e-3))});
}

// The distances from the origin to the sides of a rectangular site, at +y, -x, -y and +x.
struct SiteExtent {
  std::array<double, 4> distances;

  // The site, in the frame that is rotated by `quarter_turns`.
  Area GetArea(int quarter_turns = 0) const {
    const auto get_distance = [&](int side) { return distances[(quarter_turns + side) % 4]; };
    return {{-get_distance(1), get_distance(3)}, {-get_distance(2), get_distance(0)}};
  }
};

// The parts of `site` on both sides of a lane along the x axis.
std::array<Area, 2> SplitAtLane(const Area& site, double half_width) {
  return {Area{site.x, {site.y.min, -half_width}}, Area{site.x, {half_width, site.y.max}}};
}

void AddRackAisles(SceneBuilder& builder, const Area& area, double ceiling_height) {
  Sampler& random = builder.random();
  const double height = std::min(7.0, ceiling_height * random(0.55, 0.85));
  const double aisle_width = random(2.8, 5);
  for (double y = area.y.min + 1; y < area.y.max - 0.6; y += aisle_width + 1.2) {
    for (double start = area.x.min + random(1, 5); start < area.x.max - 4;) {
      const double length = std::min(area.x.max - 1 - start, 2.7 * random.SampleInteger(2, 6));
      if (random.SampleBernoulli(0.8))
        builder.TryAdd(Kind::kRack, {start + length / 2, y}, {.length = length, .height = height});
      start += length + random(2, 5);
    }
  }
}

}  // namespace

void BuildOpenSite(SceneBuilder& builder, Layout layout) {
  Sampler& random = builder.random();
  const SiteExtent extent{{random(10, 35), random(12, 45), random(6, 30), random(20, 45)}};
  const Area site = extent.GetArea();
  builder.scene().ground.Randomize(random);
  if (random.SampleBernoulli(0.6)) builder.SetSurface({{-500, 500}, {-500, 500}}, Surface::kGrass);
  builder.SetSurface(site, layout == Layout::kPlaza ? Surface::kPavement : Surface::kRoad);
  PlaceSensorAtOrigin(builder, site.x.max - 5);
  builder.AddRequestedObjects(site);
  for (int quarter_turns = 0; quarter_turns < 4; ++quarter_turns) {
    builder.SetQuarterTurns(quarter_turns);
    const Area area = extent.GetArea(quarter_turns);
    const double verge = random(2, 12);
    if (random.SampleBernoulli(0.6)) AddBuildingRow(builder, area.x, area.y.max + verge);
    if (random.SampleBernoulli(0.65)) AddBoundary(builder, area.x, area.y.max + 0.7);
    FillWithVegetation(builder, {area.x, {area.y.max + 1, area.y.max + verge}});
    ScatterObjects(builder, GetStreetFurnitureKinds(), {area.x, {area.y.max - 1, area.y.max + 2}},
                   0.04);
  }
  builder.SetQuarterTurns(0);
  if (layout != Layout::kPlaza) builder.AddQueue(GetTrafficKinds(), site.x, {0, 1.5, kPi}, {8, 90});
  const double people_density = layout == Layout::kPlaza ? random.SampleLogUniform(0.004, 0.02)
                                                         : random.SampleLogUniform(0.001, 0.006);
  for (const Area& half : SplitAtLane(site, random(2.8, 4))) {
    if (layout == Layout::kCarPark) {
      FillWithParkedVehicles(builder, half);
    } else if (layout == Layout::kYard) {
      FillWithStorage(builder, half);
    } else if (random.SampleBernoulli(0.5)) {
      builder.SetSurface(half, Surface::kGrass);
      FillWithVegetation(builder, half);
    }
  }
  ScatterPeople(builder, site, people_density, /*is_along_x=*/false);
  ScatterObjects(builder, GetStreetFurnitureKinds(), site,
                 layout == Layout::kPlaza ? random(0.008, 0.03) : 0.006);
  if (layout == Layout::kPlaza) ScatterObjects(builder, GetParkedKinds(), site, 0.001);
}

void BuildHall(SceneBuilder& builder) {
  enum Use : uint8_t { kWarehouse, kGarage, kConcourse };
  Sampler& random = builder.random();
  const Use use = random.SampleWeighted<Use>({{kWarehouse, 6}, {kGarage, 2}, {kConcourse, 2}});
  const SiteExtent extent{{random(5, 22), random(6, 30), random(4, 18), random(12, 35)}};
  const Area hall = extent.GetArea();
  const double height = std::max(builder.scene().rig.height * 1.15 + 0.5,
                                 use == kGarage ? random(2.5, 3.4) : random(3.2, 11));
  PlaceSensorAtOrigin(builder, hall.x.max - 5);
  builder.AddOverlapping(Kind::kCeiling, {hall.x.center(), hall.y.center()},
                         {.length = hall.x.size(), .width = hall.y.size(), .height = height});
  for (int quarter_turns = 0; quarter_turns < 4; ++quarter_turns) {
    builder.SetQuarterTurns(quarter_turns);
    const Area area = extent.GetArea(quarter_turns);
    builder.AddOverlapping(Kind::kWall, {area.x.center(), area.y.max},
                           {.length = area.x.size(), .height = height});
  }
  builder.SetQuarterTurns(0);
  builder.AddRequestedObjects(hall);
  const double pillar_spacing = random(6, 13);
  for (double x = hall.x.min + pillar_spacing; x < hall.x.max - 2; x += pillar_spacing) {
    for (double y = hall.y.min + pillar_spacing; y < hall.y.max - 2; y += pillar_spacing)
      builder.TryAdd(Kind::kPillar, {x, y}, {.height = height});
  }
  for (const Area& half : SplitAtLane(hall, random(1.5, 3.5))) {
    if (use == kGarage) FillWithParkedVehicles(builder, half);
    if (use == kWarehouse && random.SampleBernoulli(0.7)) AddRackAisles(builder, half, height);
  }
  ScatterPeople(builder, hall, random(0.004, use == kConcourse ? 0.04 : 0.015), false);
  static constexpr Weighted<Kind> kConcourseKinds[] = {
      {Kind::kBench, 3}, {Kind::kTable, 3},   {Kind::kPlanter, 3}, {Kind::kSign, 3},
      {Kind::kBin, 2},   {Kind::kCabinet, 3}, {Kind::kBollard, 2}, {Kind::kCart, 2},
      {Kind::kPile, 3},  {Kind::kStairs, 1},  {Kind::kWall, 2}};
  ScatterObjects(builder, use == kWarehouse ? GetIndustrialKinds() : KindWeights(kConcourseKinds),
                 hall, use == kGarage ? 0.005 : random(0.015, 0.06));
}

}  // namespace anyview::world
