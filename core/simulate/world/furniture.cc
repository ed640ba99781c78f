#include "core/simulate/world/catalog.h"

namespace anyview::world {
namespace {

// Adds a sign plate that faces +x: rectangular, round or diamond-shaped.
void AddSignPlate(const Vec3& center, double half_width, double half_height, Sampler& random,
                  Body& body) {
  const double style = random(0, 1);
  Solid& plate = body.AddCentered(center, {0.015, half_width, half_height}, kRetroreflector,
                                  style < 0.3 ? kCylinderX : Vec3{});
  if (style > 0.88) plate.Rotate(kPi / 4, 0, 0);
}

// Adds what is commonly fixed to a pole at a person's height: a plinth, a box, a bin or a sign.
void AddPoleAttachments(double radius, Sampler& random, Body& body) {
  if (random.SampleBernoulli(0.4)) {
    const double base_radius = radius + random(0.03, 0.14);
    body.AddPost(0, 0, base_radius, {-0.2, random(0.2, 1.5)}).taper = 0.15;
  }
  if (random.SampleBernoulli(0.25)) {
    const Vec3 half_size{random(0.06, 0.2), random(0.08, 0.22), random(0.12, 0.4)};
    body.AddCentered({radius + half_size.x, 0, random(0.8, 1.9)}, half_size);
  }
  if (random.SampleBernoulli(0.25)) {
    const double half_width = random(0.15, 0.35);
    AddSignPlate({radius, 0, random(1.5, 3)}, half_width, half_width * 1.3, random, body);
  }
}

}  // namespace

void GeneratePole(const BodySpec&, Sampler& random, Body& body) {
  const double radius = random.SampleLogUniform(0.04, 0.2);
  const double height = random(2.5, 5) + 35 * radius;
  body.AddPost(0, 0, radius, {-0.2, height}).taper = random(0, 0.3);
  AddPoleAttachments(radius, random, body);
  const double style = random(0, 1);
  if (style < 0.45 && height > 5) {  // A street light's arm.
    const Vec3 lamp{0, -random(0.8, 2.5), height + 0.3};
    body.AddRod({0, 0, height - 0.3}, lamp, 0.04);
    body.AddCentered(lamp, {0.15, 0.35, 0.08}, kMatte, kRoundedBox);
  } else if (style < 0.7) {  // A lantern.
    body.AddCentered({0, 0, height}, Vec3{1, 1, 1.3} * random(0.15, 0.3), kMatte, kEllipsoid);
  } else if (style < 0.85) {  // A banner.
    body.AddBlock({{-0.01, 0.01}, {0, random(0.4, 0.8)}, {0.55 * height, 0.9 * height}});
  }
  if (random.SampleBernoulli(0.2))
    body.Rotate(Rotation(MakeQuaternionFromRollPitchYaw(random(-0.06, 0.06), 0, 0)));
}

void GenerateBollard(const BodySpec&, Sampler& random, Body& body) {
  const double radius = random.SampleLogUniform(0.035, 0.2);
  const double height = random(0.55, 1.35);
  const double style = random(0, 1);
  body.AddBlock({{-radius, radius}, {-radius, radius}, {-0.1, height}}, kMatte,
                style < 0.75 ? kCylinderZ : Vec3{});
  if (style < 0.25)
    body.AddCentered({0, 0, height}, Vec3{1, 1, 1} * (1.2 * radius), kMatte, kEllipsoid);
}

void GenerateHydrant(const BodySpec&, Sampler& random, Body& body) {
  const double radius = random(0.08, 0.14);
  const double height = random(0.55, 1.0);
  body.AddPost(0, 0, radius, {0, height - radius});
  body.AddCentered({0, 0, height - radius}, Vec3{1.25, 1.25, 1} * radius, kMatte, kEllipsoid);
  body.AddRod({0, -2 * radius, 0.65 * height}, {0, 2 * radius, 0.65 * height}, 0.06);
  body.AddRod({0, 0, 0.55 * height}, {1.8 * radius, 0, 0.55 * height}, 0.07);
}

void GenerateParkingMeter(const BodySpec&, Sampler& random, Body& body) {
  const double height = random(1.2, 1.8);
  const Vec3 half_size{random(0.06, 0.17), random(0.08, 0.24), random(0.14, 0.4)};
  body.AddPost(0, 0, random(0.03, 0.08), {0, height - half_size.z});
  body.AddCentered({0, 0, height - half_size.z}, half_size, kMetal, kRoundedBox);
}

void GenerateSign(const BodySpec&, Sampler& random, Body& body) {
  const double style = random(0, 1);
  if (style < 0.55) {  // Plates on one post.
    const double height = random(1.3, 3.6);
    body.AddPost(0, 0, random(0.025, 0.05), {-0.1, height});
    double top = height;
    for (int i = random.SampleInteger(1, 3); i > 0 && top > 1; --i) {
      const double half_width = random(0.14, 0.42);
      const double half_height = std::min(0.45, half_width * random(0.6, 1.5));
      AddSignPlate({0.05, 0, top - half_height}, half_width, half_height, random, body);
      top -= 2 * half_height + 0.05;
    }
  } else if (style < 0.73) {  // A board on two posts.
    const double side = random(0.35, 1.6);
    const double bottom = random(0.3, 2.2);
    const double top = bottom + random(0.5, 1.6);
    for (const double y : {-0.85 * side, 0.85 * side}) body.AddPost(0, y, 0.04, {-0.1, top});
    body.AddBlock({{0.03, 0.07}, {-side, side}, {bottom, top}}, kRetroreflector);
  } else if (style < 0.87) {  // An A-frame.
    const Vec3 half_size{0.015, random(0.22, 0.42), random(0.4, 0.7)};
    for (const double sign : {-1.0, 1.0}) {
      body.AddCentered({sign * 0.24 * half_size.z, 0, half_size.z}, half_size)
          .Rotate(0, -sign * 0.24, 0);
    }
  } else {  // An advertising panel.
    const double side = random(0.2, 0.7);
    body.AddBlock({{0, random(0.08, 0.3)}, {-side, side}, {-0.1, random(1.4, 3)}}, kMetal);
  }
}

void GenerateTrafficLight(const BodySpec&, Sampler& random, Body& body) {
  const double radius = random(0.05, 0.13);
  const bool has_arm = random.SampleBernoulli(0.35);
  const double height = has_arm ? random(5.3, 6.5) : random(2.8, 4);
  const Material housing{.reflectance = 0.1};
  body.AddPost(0, 0, radius, {-0.2, height});
  AddPoleAttachments(radius, random, body);
  body.AddCentered({radius + 0.15, 0, random(2.6, 3.3)}, {0.16, random(0.15, 0.3), 0.5}, housing);
  if (random.SampleBernoulli(0.6))
    body.AddCentered({0, radius + 0.15, random(2.1, 2.6)}, {0.15, 0.15, 0.3}, housing);
  if (!has_arm) return;
  const Vec3 tip{0, -random(2.5, 7), height};
  body.AddRod({0, 0, height - 0.4}, tip, 0.07);
  body.AddCentered(tip, {0.16, 0.25, 0.5}, housing);
}

void GenerateCone(const BodySpec&, Sampler& random, Body& body) {
  const double style = random(0, 1);
  const bool is_drum = style < 0.25;
  const bool is_delineator = style > 0.8;
  const double radius = is_drum ? random(0.24, 0.3) : is_delineator ? 0.06 : random(0.12, 0.18);
  const double height = is_drum || is_delineator ? random(0.9, 1.2) : random(0.45, 0.95);
  body.AddPost(0, 0, radius, {0, height}, kRetroreflector).taper =
      is_drum || is_delineator ? 0.18 : 0.49;
  body.AddCentered({0, 0, 0.025}, {radius + 0.06, radius + 0.06, 0.025}, kRubber);
}

void GenerateBarrier(const BodySpec& spec, Sampler& random, Body& body) {
  const double end = (spec.length > 0 ? spec.length : random(1.2, 4)) / 2;
  const double height = random(0.7, 1.25);
  const double style = random(0, 1);
  if (style < 0.55) {  // Concrete or water-filled.
    const double side = random(0.2, 0.35);
    body.AddBlock({{-end, end}, {-side, side}, {-0.1, height}},
                  {.transmission = random.SampleOrZero(0.5, 0.03, 0.15), .bar_period = 2})
        .Clip({0, 0.08, height}, {0, height, side - 0.08})
        .Clip({0, -0.08, height}, {0, -height, side - 0.08});
    return;
  }
  body.AddBlock({{-end, end}, {-0.02, 0.02}, {height - random(0.05, 0.3), height}},
                kRetroreflector);
  body.AddBlock({{-end, end}, {-0.015, 0.015}, {0.2, height}},
                {.transmission = random(0.5, 0.9), .bar_period = 0.13});
  for (const double x : {-end, end}) {
    for (const double y : {-0.28, 0.28}) body.AddRod({x, y, 0}, {x, 0, height}, 0.025);
  }
}

void GenerateBin(const BodySpec&, Sampler& random, Body& body) {
  const double side = random(0.18, 0.38);
  const double height = random(0.7, 1.3);
  const Material material{.reflectance = random.SampleLogUniform(0.05, 0.5)};
  if (random.SampleBernoulli(0.5)) {
    body.AddPost(0, 0, side, {random.SampleOrZero(0.3, 0.1, 0.35), height}, material);
    body.AddPost(0, 0, 0.04, {0, height});
    body.AddCentered({0, 0, height}, {side, side, random(0.02, 0.2)}, material, kEllipsoid);
    return;
  }
  // A wheeled bin, which narrows toward its base.
  Solid& bin =
      body.AddCentered({0, 0, height / 2}, {1.15 * side, side, height / 2}, material, {.6, .6, 0});
  for (const double sign : {-1.0, 1.0}) {
    bin.Clip({sign * 1.15 * side, 0, height}, {sign, 0, -0.08})
        .Clip({0, sign * side, height}, {0, sign, -0.06});
  }
  body.AddCentered({0, 0, height}, {1.22 * side, 1.05 * side, 0.035}, material);
}

void GenerateDumpster(const BodySpec&, Sampler& random, Body& body) {
  const double end = random.SampleLogUniform(0.6, 2.6);
  const double side = random(0.4, 0.6) + 0.2 * end;
  const double height = random(1.0, 1.7);
  Solid& shell = body.AddBlock({{-end, end}, {-side, side}, {random(0, 0.2), height}});
  if (random.SampleBernoulli(0.5)) {  // A sloping lid.
    shell.Clip({0, side, height}, {0, -random(0.1, 0.3), 1});
    return;
  }
  for (const double sign : {-1.0, 1.0}) shell.Clip({sign * end, 0, 0.8 * height}, {sign, 0, -0.45});
  body.AddCentered({0, 0, height}, {0.8 * end, 0.8 * side, random(0.05, 0.4)}, {.extinction = 5},
                   kEllipsoid);
}

void GenerateCabinet(const BodySpec&, Sampler& random, Body& body) {
  const double end = random.SampleLogUniform(0.18, 1.1);
  const double side = random(0.14, 0.3) + random.SampleOrZero(0.3, 0, 0.6) * end;
  const double height = random(0.7, 2.1);
  const double bottom = random.SampleOrZero(0.2, 0.15, 0.5);
  const Material material{.reflectance = random(0.1, 0.6), .gloss = random(0, 0.6)};
  body.AddBlock({{-end, end}, {-side, side}, {bottom, height}}, material,
                random.SampleBernoulli(0.25) ? Vec3{0, 0.7, 0.7} : Vec3{});
  if (bottom > 0)
    body.AddLegs({{-0.8 * end, 0.8 * end}, {-0.8 * side, 0.8 * side}, {0, bottom}}, 0.03);
  if (random.SampleBernoulli(0.3))
    body.AddBlock({{end, end + random(0.3, 0.8)}, {-side, side}, {0, height * random(0.5, 1)}});
}

void GenerateBench(const BodySpec&, Sampler& random, Body& body) {
  const double end = random(0.65, 1.2);
  const Material slats{.transmission = random(0, 0.3)};
  body.AddBlock({{-end, end}, {-0.23, 0.23}, {0.4, 0.46}}, slats);
  if (random.SampleBernoulli(0.7))
    body.AddBlock({{-end, end}, {0.22, 0.27}, {0.52, random(0.75, 0.95)}}, slats);
  for (const double x : {-0.85 * end, 0.85 * end})
    body.AddCentered({x, 0, 0.2}, {random(0.02, 0.1), 0.22, 0.2});
}

void GenerateTable(const BodySpec&, Sampler& random, Body& body) {
  const double end = random(0.3, 0.9);
  const double height = random(0.7, 1.05);
  body.AddBlock({{-end, end}, {-0.38, 0.38}, {height - 0.05, height}});
  body.AddLegs({{0.05 - end, end - 0.05}, {-0.33, 0.33}, {0, height}}, 0.025);
  for (const double side : {-1.0, 1.0}) {  // Chairs.
    if (random.SampleBernoulli(0.3)) continue;
    const double x = random(-0.5, 0.5) * end;
    body.AddCentered({x, side * 0.62, 0.44}, {0.21, 0.21, 0.025});
    body.AddCentered({x, side * 0.83, 0.68}, {0.21, 0.02, 0.2}, {.transmission = 0.2});
    body.AddCentered({x, side * 0.62, 0.21}, {0.2, 0.2, 0.21}, {.transmission = 0.8});
  }
  if (random.SampleBernoulli(0.3)) {  // A parasol, open or furled.
    const bool is_open = random.SampleBernoulli(0.6);
    body.AddPost(0, 0, 0.025, {0, 2.4});
    body.AddPost(0, 0, is_open ? random(0.9, 1.5) : 0.16, {is_open ? 2.1 : 1.1, 2.55}).taper = 0.49;
  }
}

void GenerateShelter(const BodySpec&, Sampler& random, Body& body) {
  const double end = random(1.3, 4);
  const double side = random(0.6, 1.2);
  const double height = random(2.2, 2.9);
  const Material panel = random.SampleBernoulli(0.7) ? SampleGlass(random) : kMatte;
  body.AddLegs({{-end, end}, {random.SampleSign() * 0.7 * side, side}, {-0.1, height}}, 0.05);
  body.AddBlock(
      {{-end - 0.2, end + 0.2}, {-side, side + 0.1}, {height, height + random(0.06, 0.3)}});
  body.AddBlock({{-end, end}, {side - 0.03, side}, {0.15, height - 0.1}}, panel);
  body.AddBlock({{-0.6 * end, 0.6 * end}, {side - 0.5, side - 0.1}, {0.42, 0.48}});
  if (random.SampleBernoulli(0.6))
    body.AddBlock({{end - 0.15, end}, {-0.6 * side, side}, {0.15, height - 0.2}}, kMetal);
}

void GenerateCart(const BodySpec&, Sampler& random, Body& body) {
  const double end = random(0.3, 0.6);
  const double side = random(0.22, 0.38);
  // A roll cage, or a shopping cart or stroller.
  const bool is_cage = random.SampleBernoulli(0.35);
  const Interval basket =
      is_cage ? Interval{0.15, random(1.4, 1.9)} : Interval{0.4, random(0.7, 1)};
  body.AddBlock({{-end, end}, {-side, side}, basket},
                {.transmission = random.SampleOrZero(0.6, 0.3, 0.7)},
                is_cage ? Vec3{} : kRoundedBox);
  body.AddLegs({{-0.8 * end, 0.8 * end}, {-side, side}, {0, basket.min + 0.1}}, 0.03);
  body.AddRod({-end - 0.1, -side, 1.02}, {-end - 0.1, side, 1.02}, 0.02);
}

}  // namespace anyview::world
