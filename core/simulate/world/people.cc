#include "core/simulate/world/catalog.h"

namespace anyview::world {
namespace {

// The joint targets of a person, in body coordinates. Index 0 is the right side.
struct Posture {
  double stature = 1.7;
  Vec3 pelvis;
  double lean = 0;  // Of the trunk, forward from the vertical, in radians.
  std::array<Vec3, 2> ankles;
  std::array<Vec3, 2> hands;

  Vec3 GetTrunkPoint(double stature_fraction) const {
    return pelvis + Vec3{std::sin(lean), 0, std::cos(lean)} * (stature_fraction * stature);
  }
};

Material SampleClothing(Sampler& random) {
  return {.reflectance = random.SampleLogUniform(0.02, 0.6)};
}

// Two-bone inverse kinematics: adds a limb of total `length` that bends toward `bend`.
void AddLimb(const Vec3& root, const Vec3& tip, double length, const Vec3& bend, Interval radius,
             const Material& material, Body& body) {
  const double distance = Length(tip - root);
  const Vec3 along = (tip - root) * (1 / distance);
  const Vec3 across = bend - along * Dot(bend, along);
  const double offset = std::sqrt(std::max(0.0, length * length - distance * distance)) / 2;
  const Vec3 joint = (root + tip) * 0.5 + across * (offset / (Length(across) + 1e-6));
  body.AddRod(root, joint + along * 0.02, radius.max, material).taper = 0.22;
  body.AddRod(joint, tip, radius.min, material).taper = 0.22;
}

void AddPerson(const Posture& posture, Sampler& random, Body& body) {
  body.solids.reserve(body.solids.size() + 20);
  const double stature = posture.stature;
  // Children are wider, relative to their stature, than adults.
  const double scale = std::pow(stature / 1.7, 0.7);
  const double girth = scale * random(0.9, 1.35);
  const double half_depth = 0.13 * girth * random(0.9, 1.25);
  const double half_width = 0.18 * std::sqrt(girth * scale);
  const Material top = SampleClothing(random);
  const Material bottom = SampleClothing(random);
  body.AddCentered(posture.GetTrunkPoint(0.15), {half_depth, half_width, 0.175 * stature}, top,
                   {0.85, 0.75, 0.45})
      .Rotate(0, posture.lean, 0);
  body.AddCentered(posture.pelvis, {half_depth, half_width, 0.08 * stature}, bottom,
                   {0.9, 0.9, 0.5});
  const double head_size = std::sqrt(scale) * random(0.95, 1.3);
  const Vec3 head = posture.GetTrunkPoint(0.47) + Vec3{0.02, 0, -0.115 * head_size};
  body.AddCentered(head, Vec3{0.1, 0.083, 0.118} * head_size,
                   {.reflectance = random.SampleLogUniform(0.05, 0.4)}, kEllipsoid);
  body.AddRod(posture.GetTrunkPoint(0.3), head, random(0.05, 0.085) * scale, top);
  for (size_t i = 0; i < 2; ++i) {
    const double side = i == 0 ? -1 : 1;
    AddLimb(posture.pelvis + Vec3{0, side * 0.088 * girth, 0}, posture.ankles[i], 0.485 * stature,
            {1, 0.1 * side, 0.3}, {0.073 * girth, 0.1 * girth}, bottom, body);
    body.AddCentered(posture.ankles[i] + Vec3{0.05, 0, -0.025} * scale,
                     Vec3{0.135, 0.05, 0.045} * scale, bottom, kRoundedBox);
    AddLimb(posture.GetTrunkPoint(0.29) + Vec3{0, side * (half_width + 0.015), 0}, posture.hands[i],
            0.37 * stature, {-1, 0.3 * side, -0.6}, {0.05 * girth, 0.062 * girth}, top, body);
  }
  if (random.SampleBernoulli(0.22)) {  // A coat or a skirt.
    const double hem = posture.pelvis.z * random(0.35, 0.75);
    body.AddBlock({{posture.pelvis.x - 1.4 * half_depth, posture.pelvis.x + 1.4 * half_depth},
                   {-1.2 * half_width, 1.2 * half_width},
                   {hem, posture.pelvis.z + 0.1}},
                  top, kCylinderZ)
        .taper = 0.17;
  }
  if (random.SampleBernoulli(0.25)) {  // A backpack.
    const Vec3 half_size = Vec3{random(0.07, 0.13), random(0.13, 0.18), random(0.16, 0.26)} * scale;
    body.AddCentered(posture.GetTrunkPoint(0.17) - Vec3{half_depth + 0.7 * half_size.x, 0, 0},
                     half_size, SampleClothing(random), {0.7, 0.7, 0.6})
        .Rotate(0, posture.lean, 0);
  }
}

void AddUprightPerson(double stature, const BodySpec& spec, Sampler& random, Body& body) {
  enum Load : uint8_t { kNoLoad, kPhone, kBag, kParcel, kUmbrella, kSuitcase };
  const Load load = random.SampleWeighted<Load>(
      {{kNoLoad, 52}, {kPhone, 18}, {kBag, 18}, {kParcel, 4}, {kUmbrella, 3}, {kSuitcase, 4}});
  const bool is_walking = spec.speed > 0;
  const double step = is_walking ? stature * (0.22 + 0.13 * spec.speed) : random(0, 0.25);
  const double phase = random.SampleAngle() + kPi * spec.speed * spec.time / (step + 1e-6);
  const double stance = is_walking ? random(0.06, 0.1) : random(0.07, 0.19);
  const bool is_stooping = !is_walking && random.SampleBernoulli(0.1);
  const double swing = step / 2 * std::sin(phase);
  const double leg = 0.485 * stature;
  Posture posture{.stature = stature,
                  .pelvis = {0, 0, 0.041 * stature + std::sqrt(leg * leg - 0.7 * swing * swing)},
                  .lean = is_stooping ? random(0.4, 1.2) : random(-0.05, 0.2)};
  if (is_stooping) posture.pelvis.z *= random(0.5, 1);
  const Vec3 shoulder = posture.GetTrunkPoint(0.29);
  const double arm_swing = random(0.3, 0.9);
  for (size_t i = 0; i < 2; ++i) {
    const double side = i == 0 ? -1 : 1;
    const double lift = is_walking ? 0.13 * std::max(0.0, side * std::cos(phase + 0.6)) : 0;
    posture.ankles[i] = {side * swing, side * stance, 0.041 * stature + lift};
    posture.hands[i] = shoulder + Vec3{0.04 - side * swing * arm_swing,
                                       side * stature * random(0.12, 0.16), -0.355 * stature};
    posture.hands[i].z = std::max(posture.hands[i].z, 0.1);
  }
  const size_t hand_index = random.SampleIndex(2);
  Vec3& hand = posture.hands[hand_index];
  const Vec3 raised = shoulder + Vec3{random(0.1, 0.2), 0, random(-0.16, 0.03)} * stature;
  if (load == kPhone || load == kUmbrella) hand = raised + Vec3{0, hand.y / 2, 0};
  if (load == kUmbrella) {
    const double radius = random(0.4, 0.55);
    const double rim = stature + random(-0.05, 0.1);
    body.AddCentered({0.1, hand.y, rim + 0.1}, {radius, radius, 0.1}, SampleClothing(random),
                     kCylinderZ)
        .taper = 0.5;
  } else if (load == kBag) {
    const Vec3 half_size{random(0.12, 0.23), random(0.05, 0.1), random(0.1, 0.2)};
    const double z = std::max(half_size.z, hand.z + random(-0.22, 0.25));
    body.AddCentered({hand.x, hand.y * 1.1, z}, half_size, SampleClothing(random), kRoundedBox);
  } else if (load == kParcel) {
    const Vec3 center = shoulder + Vec3{0.2, 0, -0.18} * stature;
    posture.hands = {center - Vec3{0, 0.2, 0.1}, center + Vec3{0, 0.2, -0.1}};
    body.AddCentered(center, {random(0.12, 0.2), random(0.15, 0.26), random(0.08, 0.2)});
  } else if (load == kSuitcase) {
    body.AddCentered({-0.45, hand.y, 0.36}, {0.11, 0.19, 0.3}, kMatte, kRoundedBox)
        .Rotate(0, random(0, 0.6), 0);
  }
  AddPerson(posture, random, body);
}

// Adds a person who sits at `saddle`, holds a handlebar and has the feet around `footrest`.
void AddRider(const Vec3& saddle, const Vec3& left_grip, const Vec3& footrest, const Vec3& crank,
              double lean, Sampler& random, Body& body) {
  const Vec3 right_footrest{footrest.x, -footrest.y, footrest.z};
  AddPerson({.stature = random(1.55, 1.9),
             .pelvis = saddle + Vec3{0, 0, 0.08},
             .lean = lean,
             .ankles = {right_footrest - crank, footrest + crank},
             .hands = {Vec3{left_grip.x, -left_grip.y, left_grip.z}, left_grip}},
            random, body);
}

void AddBicycle(bool has_rider, const BodySpec& spec, Sampler& random, Body& body) {
  const double radius = random.SampleBernoulli(0.15) ? 0.26 : 0.345;
  const double axle = random(0.5, 0.58);
  const Vec3 saddle{-0.24, 0, random(0.82, 1.0)};
  const Vec3 grip{random(0.3, 0.45), random(0.21, 0.33), random(0.92, 1.12)};
  const Vec3 bracket{-0.08, 0, 0.29};
  const Vec3 stem{grip.x, 0, grip.z};
  const Material spokes{
      .reflectance = 0.15, .transmission = random(0.65, 0.95), .rim_fraction = 0.17};
  for (const double x : {-axle, axle})
    body.AddCentered({x, 0, radius}, {radius, 0.025, radius}, spokes, kCylinderY);
  const Vec3 rear_hub{-axle, 0, radius};
  const Vec3 head_tube = stem - Vec3{0, 0, 0.2};
  for (const auto& [start, end] : {std::pair{bracket, saddle},
                                   {bracket, head_tube},
                                   {saddle - Vec3{0, 0, 0.2}, head_tube},
                                   {rear_hub, saddle},
                                   {rear_hub, bracket},
                                   {Vec3{axle, 0, radius}, stem},
                                   {Vec3{grip.x, -grip.y, grip.z}, grip}}) {
    body.AddRod(start, end, 0.022, kMetal);
  }
  body.AddCentered(saddle, {0.13, 0.08, 0.035}, kRubber, kRoundedBox);
  if (random.SampleBernoulli(0.35)) {  // A basket, panniers or a child seat.
    body.AddCentered({random.SampleSign() * axle, 0, random(0.65, 0.9)},
                     {0.17, random(0.12, 0.24), random(0.1, 0.2)}, kMatte, kRoundedBox);
  }
  if (!has_rider) return;
  const double phase = random.SampleAngle() + 1.5 * spec.speed * spec.time;
  AddRider(saddle, grip, {bracket.x, 0.13, 0.36}, Vec3{std::cos(phase), 0, std::sin(phase)} * 0.17,
           random(0.15, 0.85), random, body);
}

void AddMotorcycle(bool has_rider, Sampler& random, Body& body) {
  const bool is_scooter = random.SampleBernoulli(0.45);
  const double radius = is_scooter ? random(0.22, 0.27) : random(0.29, 0.33);
  const double axle = random(0.62, 0.8);
  const double seat = random(0.72, 0.86);
  const double side = random(0.15, 0.25);
  const Vec3 grip{axle - 0.35, random(0.3, 0.4), random(0.98, 1.15)};
  const Material paint{.reflectance = random.SampleLogUniform(0.04, 0.5), .gloss = 0.6};
  for (const double x : {-axle, axle})
    body.AddCentered({x, 0, radius}, {radius, 0.07, radius}, {.reflectance = 0.08}, kCylinderY);
  body.AddBlock({{-axle - 0.25, 0.05}, {-side, side}, {random(0.35, 0.6), seat}}, paint,
                {0.7, 0.7, 0.6});
  body.AddBlock({{-0.45, axle - 0.3}, {-side, side}, {0.16, is_scooter ? 0.35 : seat + 0.12}},
                paint, {0.6, 0.7, 0.6});
  body.AddCentered({axle - 0.2, 0, is_scooter ? 0.65 : 0.85},
                   {random(0.12, 0.25), random(0.12, 0.27), is_scooter ? 0.42 : random(0.15, 0.35)},
                   paint, {0.8, 0.8, 0.7})
      .Rotate(0, -0.35, 0);
  body.AddRod({axle, 0, radius}, {grip.x, 0, grip.z}, 0.07, kMetal);
  body.AddRod({grip.x, -grip.y, grip.z}, grip, 0.03, kMetal);
  for (const double y : {-0.3, 0.3})
    body.AddCentered({grip.x, y, grip.z + 0.18}, {0.02, 0.06, 0.045}, kMetal);
  if (random.SampleBernoulli(0.4)) {  // A top case.
    body.AddCentered({-axle - 0.05, 0, seat + 0.22}, {0.2, 0.22, random(0.14, 0.22)}, paint,
                     kRoundedBox);
  }
  if (!has_rider) return;
  AddRider({-0.22, 0, seat}, grip, {is_scooter ? 0.2 : -0.1, side + 0.05, 0.38}, {},
           random(0.05, 0.6), random, body);
  if (random.SampleBernoulli(0.12))
    AddRider({-0.58, 0, seat + 0.05}, {-0.25, 0.2, 1.05}, {-0.4, 0.28, 0.45}, {}, 0.1, random,
             body);
}

// Leans a parked two-wheeler on its stand.
void LeanOnStand(Sampler& random, Body& body) {
  body.Rotate(Rotation(MakeQuaternionFromRollPitchYaw(random(-0.18, 0.18), 0, 0)));
}

}  // namespace

void GeneratePedestrian(const BodySpec& spec, Sampler& random, Body& body) {
  AddUprightPerson(std::clamp(1.7 + random.SampleNormal(0.1), 1.45, 2.0), spec, random, body);
}

void GenerateChild(const BodySpec& spec, Sampler& random, Body& body) {
  AddUprightPerson(random(0.95, 1.45), spec, random, body);
}

void GenerateSeatedPerson(const BodySpec&, Sampler& random, Body& body) {
  const double foot_x = random(0.3, 0.65);
  const double knee_y = random(0.08, 0.2);
  const double hand_z = random(0.62, 0.9);
  AddPerson({.stature = random(1.52, 1.9),
             .pelvis = {0, 0, 0.56},
             .lean = random(-0.15, 0.45),
             .ankles = {Vec3{foot_x, -knee_y, 0.07}, Vec3{random(0.3, 0.65), knee_y, 0.07}},
             .hands = {Vec3{0.32, -0.12, hand_z}, Vec3{0.32, 0.12, hand_z}}},
            random, body);
}

void GenerateBicycle(const BodySpec& spec, Sampler& random, Body& body) {
  AddBicycle(/*has_rider=*/false, spec, random, body);
  LeanOnStand(random, body);
}

void GenerateBicyclist(const BodySpec& spec, Sampler& random, Body& body) {
  AddBicycle(/*has_rider=*/true, spec, random, body);
}

void GenerateMotorcycle(const BodySpec&, Sampler& random, Body& body) {
  AddMotorcycle(/*has_rider=*/false, random, body);
  LeanOnStand(random, body);
}

void GenerateMotorcyclist(const BodySpec&, Sampler& random, Body& body) {
  AddMotorcycle(/*has_rider=*/true, random, body);
}

}  // namespace anyview::world
