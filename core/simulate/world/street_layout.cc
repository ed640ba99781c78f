#include "core/simulate/world/layouts.h"
#include "core/simulate/world/lots.h"

namespace anyview::world {
namespace {

// The length of street that is populated in front of and behind the sensor.
constexpr double kStreetRadius = 65;
constexpr double kLotDepth = 22;

// The cross-section of a street, which is symmetric about its axis.
struct StreetSection {
  int lane_count;  // In each direction.
  double lane_width;
  double median_half_width;
  double parking_width;
  double sidewalk_width;

  double GetLaneY(int lane) const { return median_half_width + (lane + 0.5) * lane_width; }
  double GetKerbY() const { return median_half_width + lane_count * lane_width + parking_width; }
  double GetFrontageY() const { return GetKerbY() + sidewalk_width; }
};

StreetSection SampleStreetSection(Sampler& random) {
  return {random.SampleWeighted<int>({{1, 6}, {2, 3}, {3, 1}}), random(2.9, 3.7),
          random.SampleOrZero(0.25, 0.5, 2.5), random.SampleOrZero(0.55, 2, 2.5),
          random.SampleLogUniform(2, 7)};
}

// Populates the land beyond the sidewalk, which starts at `y`.
void AddFrontage(SceneBuilder& builder, Interval x, double y, double building_probability) {
  Sampler& random = builder.random();
  for (double start = x.min; start < x.max - 3;) {
    const Area lot{{start, std::min(x.max, start + random(20, 70))}, {y + 1, y + kLotDepth}};
    start = lot.x.max;
    if (random.SampleBernoulli(building_probability)) {
      const double setback = random.SampleOrZero(0.55, 2, 9);
      AddBuildingRow(builder, lot.x, y + 0.3 + setback);
      if (setback == 0) continue;
      AddBoundary(builder, lot.x, y + 0.4);
      const Area garden{lot.x, {y + 1, y + setback}};
      if (setback > 6) ScatterObjects(builder, GetParkedKinds(), garden, 0.012);
      FillWithVegetation(builder, garden);
      ScatterObjects(builder, GetStreetFurnitureKinds(), garden, 0.03);
      continue;
    }
    if (random.SampleBernoulli(0.65)) AddBoundary(builder, lot.x, y + 0.4);
    if (random.SampleBernoulli(0.6)) AddBuildingRow(builder, lot.x, lot.y.max);
    const double style = random(0, 1);
    if (style < 0.55) {
      builder.SetSurface({lot.x, {y, y + 60}}, Surface::kGrass);
      FillWithVegetation(builder, lot);
    } else if (style < 0.8) {
      FillWithParkedVehicles(builder, lot);
    } else {
      FillWithStorage(builder, lot);
    }
    ScatterPeople(builder, lot, 0.001, /*is_along_x=*/false);
  }
}

// Populates the parking lane, the sidewalk and the frontage at positive y, over the interval `x`.
void AddStreetSide(SceneBuilder& builder, const StreetSection& street, Interval x,
                   double people_density, double building_probability) {
  Sampler& random = builder.random();
  const double kerb = street.GetKerbY();
  const Area sidewalk{x, {kerb + 0.3, street.GetFrontageY() - 0.2}};
  if (street.parking_width > 0 && random.SampleBernoulli(0.85)) {
    const double yaw = random.SampleBernoulli(0.8) ? kPi : 0;
    builder.AddQueue(GetParkedKinds(), x, {0, kerb - 1.1, yaw},
                     {0.4, random.SampleLogUniform(2, 40)});
  }
  if (random.SampleBernoulli(0.15)) {  // Roadworks.
    const double start = random(x.min, x.max);
    const Kind kind = random.SampleBernoulli(0.5) ? Kind::kCone : Kind::kBarrier;
    AddRegularRow(builder, kind, {start, std::min(x.max, start + 30)}, kerb - 0.5, random(2, 4));
  }
  AddFrontage(builder, x, street.GetFrontageY(), building_probability);
  AddRegularRow(builder, Kind::kPole, x, kerb + 0.5, random(16, 40));
  if (random.SampleBernoulli(0.55)) {
    const double y = kerb + random(0.6, 1.3);
    AddRegularRow(builder, Kind::kTree, x, y, random(5, 16));
  }
  if (random.SampleBernoulli(0.2)) AddBoundary(builder, x, kerb + 0.6);
  if (street.sidewalk_width > 3 && random.SampleBernoulli(0.4)) {  // A planted verge.
    static constexpr Weighted<Kind> kWeights[] = {{Kind::kBush, 3}, {Kind::kGrass, 2}};
    builder.SetSurface({x, {kerb + 0.15, kerb + 0.5 * street.sidewalk_width}}, Surface::kGrass);
    ScatterObjects(builder, kWeights, {x, {kerb + 0.8, kerb + 1.8}}, random(0, 0.25));
  }
  if (random.SampleBernoulli(0.12)) {
    const Kind kind = random.SampleBernoulli(0.6) ? Kind::kBollard : Kind::kParkingMeter;
    AddRegularRow(builder, kind, x, kerb + 0.35, random(2.5, 7));
  }
  ScatterPeople(builder, sidewalk, people_density / sidewalk.y.size(), /*is_along_x=*/true);
  ScatterObjects(builder, GetStreetFurnitureKinds(), sidewalk,
                 random(0.08, 0.32) / sidewalk.y.size());
}

// Populates the lanes at negative y, whose traffic moves toward +x.
void AddTraffic(SceneBuilder& builder, const StreetSection& street, Interval x, double speed) {
  Sampler& random = builder.random();
  const Interval extended{x.min - speed * builder.duration(), x.max};
  for (int lane = 0; lane < street.lane_count; ++lane) {
    const Interval gaps = speed == 0 && random.SampleBernoulli(0.6)
                              ? Interval{0.8, random(3, 12)}
                              : Interval{4 + speed / 2, random(25, 140)};
    builder.AddQueue(GetTrafficKinds(), extended, {0, -street.GetLaneY(lane), 0, speed}, gaps);
  }
  if (random.SampleBernoulli(0.35)) {
    static constexpr Weighted<Kind> kBicyclists[] = {{Kind::kBicyclist, 1}};
    const double y = street.parking_width - street.GetKerbY() + 0.4;
    builder.AddQueue(kBicyclists, x, {0, y, 0, random(2.5, 6)}, {3, 90});
  }
}

void AddMedian(SceneBuilder& builder, const StreetSection& street, Interval x) {
  if (street.median_half_width == 0) return;
  Sampler& random = builder.random();
  const Area median{x, {-street.median_half_width, street.median_half_width}};
  builder.SetSurface(median, random.SampleBernoulli(0.5) ? Surface::kGrass : Surface::kPavement);
  if (random.SampleBernoulli(0.5)) AddBoundary(builder, x, 0);
  const Kind kind = random.SampleBernoulli(0.6) ? Kind::kTree : Kind::kPole;
  AddRegularRow(builder, kind, x, 0, random(7, 25));
  static constexpr Weighted<Kind> kWeights[] = {
      {Kind::kBush, 4}, {Kind::kSign, 3}, {Kind::kBollard, 1}, {Kind::kGrass, 1}};
  ScatterObjects(builder, kWeights, {x, {-0.2, 0.2}}, 0.2);
}

// Adds the signals, waiting and crossing people, and turning vehicles of the junction `center`.
void AddJunction(SceneBuilder& builder, const Area& center, double people_density) {
  Sampler& random = builder.random();
  for (const double x : {center.x.min - 1.5, center.x.max + 1.5}) {
    for (const double y : {center.y.min - 1.5, center.y.max + 1.5}) {
      const Area corner{{x - 1.2, x + 1.2}, {y - 1.2, y + 1.2}};
      builder.TryAdd(Kind::kTrafficLight, builder.SamplePlacement(corner));
      ScatterObjects(builder, GetStreetFurnitureKinds(), corner, 0.15);
      ScatterPeople(builder, corner, 2 * people_density, /*is_along_x=*/false);
    }
    ScatterPeople(builder, {{x - 1.5, x + 1.5}, center.y}, 0.3 * people_density, false);
  }
  for (int i = random.SampleInteger(0, 4); i > 0; --i) {
    const Kind kind = random.SampleWeighted(GetTrafficKinds());
    builder.TryAdd(kind, builder.SamplePlacement(center));
  }
}

Placement SampleStreetSensorPlacement(SceneBuilder& builder, const StreetSection& street,
                                      double crossing_distance, double traffic_speed) {
  Sampler& random = builder.random();
  const double x = -crossing_distance;
  const Platform platform = builder.scene().rig.platform;
  if (platform == Platform::kVehicle)
    return {x, -street.GetLaneY(random.SampleInteger(0, street.lane_count - 1)), 0, traffic_speed};
  if (platform == Platform::kRobot) {
    return {x, -street.GetKerbY() - random(0.3, 0.65) * street.sidewalk_width, 0,
            random.SampleOrZero(0.7, 0.5, 1.5)};
  }
  return {x, -street.GetKerbY() - 0.5, random(0.1, kPi - 0.1)};
}

}  // namespace

void BuildEmptyStreet(SceneBuilder& builder, double half_width) {
  const StreetSection street{2, 3.5, 0, 1.4, half_width - 8.4};
  const Interval x{-kStreetRadius, kStreetRadius};
  const double kerb = street.GetKerbY();
  builder.scene().ground.Randomize(builder.random());
  builder.PlaceSensor({-3, -kerb - 0.5, kPi / 2});
  for (const int quarter_turns : {0, 2}) {
    builder.SetQuarterTurns(quarter_turns);
    builder.Reserve({x, {0, kerb}});
    builder.Reserve({x, {kerb + 1.6, kerb + 3.8}});
    builder.Reserve({{2, 4}, {kerb, kerb + 1.6}});
    AddStreetSide(builder, street, x, 0, 0.7);
  }
  builder.SetQuarterTurns(0);
  builder.SetSurface({{-500, 500}, {-kerb, kerb}}, Surface::kRoad);
}

void BuildStreet(SceneBuilder& builder, bool has_crossing) {
  Sampler& random = builder.random();
  Ground& ground = builder.scene().ground;
  const StreetSection street = SampleStreetSection(random);
  const StreetSection cross_street = SampleStreetSection(random);
  const double people_density = random.SampleLogUniform(0.02, 0.16);
  const double building_probability = random(0.1, 1);
  const double speed = random.SampleOrZero(0.7, 3, 14);
  const double cross_kerb = has_crossing ? cross_street.GetKerbY() : 0;
  ground.Randomize(random);
  for (const double side : {-1.0, 1.0}) {
    if (!random.SampleBernoulli(0.25)) continue;
    const double run = random(3, 12);
    ground.AddBank(side * (street.GetFrontageY() + 1), run, run * random(-0.2, 0.35));
  }
  builder.PlaceSensor(SampleStreetSensorPlacement(
      builder, street, has_crossing ? cross_kerb + random(1, 20) : 0, speed));
  const Placement sensor = builder.scene().rig.placement;
  const Interval x{sensor.x - kStreetRadius,
                   sensor.x + kStreetRadius + sensor.speed * builder.duration()};
  const Interval frontage{-street.GetFrontageY(), street.GetFrontageY()};
  const Interval road{-street.GetKerbY(), street.GetKerbY()};
  builder.AddRequestedObjects({x, frontage});

  std::vector<Interval> blocks = {x};
  if (has_crossing) blocks = {{x.min, -cross_kerb - 2.5}, {cross_kerb + 2.5, x.max}};
  for (const int quarter_turns : {0, 2}) {
    builder.SetQuarterTurns(quarter_turns);
    const auto orient = [&](Interval span) {
      return quarter_turns == 0 ? span : Interval{-span.max, -span.min};
    };
    const double lane_speed = quarter_turns == 0 ? speed : random.SampleOrZero(0.8, 3, 14);
    for (const Interval block : lane_speed > 0 ? std::vector{x} : blocks)
      AddTraffic(builder, street, orient(block), lane_speed);
    for (const Interval block : blocks)
      AddStreetSide(builder, street, orient(block), people_density, building_probability);
  }
  for (int quarter_turns = 1; has_crossing && quarter_turns < 4; quarter_turns += 2) {
    builder.SetQuarterTurns(quarter_turns);
    for (const Interval arm : {Interval{-45, frontage.min}, Interval{frontage.max, 45}}) {
      AddTraffic(builder, cross_street, arm, 0);
      AddStreetSide(builder, cross_street, arm, people_density, 1);
    }
  }
  builder.SetQuarterTurns(0);
  builder.SetSurface({{x.min - 500, x.max + 500}, road}, Surface::kRoad);
  for (const Interval block : blocks) AddMedian(builder, street, block);
  if (has_crossing) {
    builder.SetSurface({{-cross_kerb, cross_kerb}, {-500, 500}}, Surface::kRoad);
    AddJunction(builder, {{-cross_kerb, cross_kerb}, road}, people_density);
  }
  ScatterPeople(builder, {x, road}, 0.004 * people_density, /*is_along_x=*/false);
}

}  // namespace anyview::world
