#include "core/simulate/world/catalog.h"

namespace anyview::world {
namespace {

Material SampleFoliage(double min_extinction, double max_extinction, Sampler& random) {
  return {.reflectance = random(0.12, 0.45),
          .extinction = random.SampleLogUniform(min_extinction, max_extinction)};
}

// Adds overlapping ellipsoids that together fill about the ellipsoid of `center` and `radii`.
void AddFoliageLobes(const Vec3& center, const Vec3& radii, int lobe_count, const Material& foliage,
                     Sampler& random, Body& body) {
  const double spread = lobe_count > 1 ? 0.5 : 0;
  for (int i = 0; i < lobe_count; ++i) {
    const Vec3 offset{random(-1, 1) * radii.x, random(-1, 1) * radii.y, random(-1, 1) * radii.z};
    const Vec3 lobe{random(0.8, 1.3) * radii.x, random(0.8, 1.3) * radii.y,
                    random(0.8, 1.3) * radii.z};
    body.AddCentered(center + offset * spread, lobe * (1 - 0.9 * spread), foliage, kEllipsoid);
  }
}

}  // namespace

void GenerateTree(const BodySpec&, Sampler& random, Body& body) {
  const double radius = random.SampleLogUniform(0.04, 0.42);
  const double trunk_factor = random(6, 13);
  const double crown_radius = random(0.4, 1.4) + trunk_factor * radius;
  if (random.SampleBernoulli(0.12)) {  // A conifer, with branches near the ground.
    const double height = crown_radius * random(2, 4);
    body.AddPost(0, 0, radius, {-0.2, 0.8 * height});
    const Interval crown{random(0.1, 1.2), height + 1};
    body.AddPost(0, 0, 0.6 * crown_radius, crown, SampleFoliage(1.5, 8, random)).taper = 0.5;
    return;
  }
  const Vec3 fork{random.SampleNormal(0.15), random.SampleNormal(0.15),
                  random(1.2, 3) + 4 * radius};
  body.AddRod({0, 0, -0.2}, fork, radius).taper = random(0.05, 0.25);
  const double crown_height = crown_radius * random(0.6, 1.3);
  const Vec3 crown = fork + Vec3{0, 0, crown_height * random(0.7, 1.2)};
  for (int i = random.SampleInteger(2, 4); i > 0; --i) {
    const Vec3 tip = crown + Vec3{random(-0.6, 0.6), random(-0.6, 0.6), 0.2} * crown_radius;
    // Some trees have several stems from near the ground.
    const Vec3 root = fork * (random.SampleBernoulli(0.15) ? random(0.1, 0.6) : 0.97);
    body.AddRod(root, tip, radius * random(0.35, 0.65)).taper = 0.35;
  }
  const Material foliage = random.SampleBernoulli(0.15) ? SampleFoliage(0.05, 0.25, random)
                                                        : SampleFoliage(0.35, 2.5, random);
  AddFoliageLobes(crown, {crown_radius, crown_radius, crown_height}, random.SampleInteger(3, 5),
                  foliage, random, body);
  // Low branches, which a sensor's upper beams cut into fragments of a person's size.
  for (int i = random.SampleBernoulli(0.35) ? random.SampleInteger(1, 4) : 0; i > 0; --i) {
    const Vec3 radii{random(0.25, 0.9), random(0.25, 0.9), random(0.3, 0.9)};
    const Vec3 center{random(-0.7, 0.7) * crown_radius, random(-0.7, 0.7) * crown_radius,
                      radii.z + random(1.25, 2.2)};
    body.AddCentered(center, radii, SampleFoliage(0.7, 5, random), kEllipsoid);
  }
  if (radius < 0.09 && random.SampleBernoulli(0.4)) {  // Stakes.
    for (const double x : {-0.3, 0.3}) body.AddPost(x, 0, 0.035, {0, random(1, 1.8)});
  } else if (random.SampleBernoulli(0.2)) {  // Undergrowth or ivy.
    const Vec3 radii{radius + random(0.1, 0.5), radius + random(0.1, 0.5), random(0.4, 1.6)};
    body.AddCentered({0, 0, 0.6 * radii.z}, radii, SampleFoliage(3, 12, random), kEllipsoid);
  }
}

void GenerateBush(const BodySpec&, Sampler& random, Body& body) {
  const double style = random(0, 1);
  // A quarter have the size of a person, and a fifth that of a car.
  const Vec3 radii = style < 0.25   ? Vec3{random(0.2, 0.5), random(0.2, 0.45), random(0.5, 1.1)}
                     : style < 0.45 ? Vec3{random(1.3, 2.6), random(0.7, 1.2), random(0.6, 1.1)}
                                    : Vec3{random(0.7, 1.4), random(0.7, 1.4), random(0.6, 1.2)} *
                                          random.SampleLogUniform(0.35, 1.5);
  const Material foliage = SampleFoliage(1, 16, random);
  const Vec3 center{0, 0, radii.z * random(0.6, 1.1)};
  AddFoliageLobes(center, radii, random.SampleInteger(1, 6), foliage, random, body);
  body.AddPost(0, 0, 0.03, {-0.1, center.z});
}

void GenerateHedge(const BodySpec& spec, Sampler& random, Body& body) {
  const double end = (spec.length > 0 ? spec.length : random(1.5, 8)) / 2;
  const double side = random(0.25, 0.9);
  const double height = random.SampleLogUniform(0.5, 2.6);
  const Material foliage = SampleFoliage(3, 20, random);
  const bool is_trimmed = random.SampleBernoulli(0.55);
  body.AddBlock({{-end, end}, {-side, side}, {-0.2, is_trimmed ? height : 0.7 * height}}, foliage,
                {0.2, 0.6, 0.55});
  if (is_trimmed) return;
  for (double x = 0.4 - end; x < end - 0.4; x += random(0.7, 2.2)) {
    body.AddCentered({x, 0, 0.55 * height},
                     {random(0.4, 1.1), side * random(0.8, 1.3), height * random(0.3, 0.7)},
                     foliage, kEllipsoid);
  }
}

void GenerateGrass(const BodySpec&, Sampler& random, Body& body) {
  const Vec3 radii{random.SampleLogUniform(0.3, 3), random.SampleLogUniform(0.3, 1.5),
                   random.SampleLogUniform(0.25, 1.2)};
  const Material foliage = SampleFoliage(0.8, 6, random);
  AddFoliageLobes({0, 0, 0.3 * radii.z}, radii, random.SampleInteger(1, 4), foliage, random, body);
  body.AddPost(0, 0, 0.1, {0, 0.2}, foliage);
}

void GeneratePlanter(const BodySpec&, Sampler& random, Body& body) {
  const double side = random(0.2, 0.6);
  const bool is_round = random.SampleBernoulli(0.5);
  const double end = is_round ? side : side * random(1, 3.5);
  const double height = random(0.35, 0.9);
  body.AddBlock({{-end, end}, {-side, side}, {-0.1, height}}, kMatte,
                is_round ? kCylinderZ : Vec3{});
  const Vec3 radii{end * random(0.7, 1.3), side * random(0.7, 1.3), random(0.15, 0.7)};
  const Material foliage = SampleFoliage(2, 14, random);
  AddFoliageLobes({0, 0, height + 0.8 * radii.z}, radii, random.SampleInteger(1, 3), foliage,
                  random, body);
}

void GenerateEmbankment(const BodySpec& spec, Sampler& random, Body& body) {
  // A bank, or a heap of soil, gravel or snow, or a boulder.
  const double end = spec.length > 0 ? spec.length / 2 : random.SampleLogUniform(0.4, 4);
  const double side = std::min(end, 3.0) * random(0.5, 1);
  const double height = std::min(2.5, side * random(0.4, 1.2));
  const Material soil{.reflectance = 0.25, .extinction = random(10, 40)};
  body.AddBlock({{-end, end}, {-side, side}, {-0.2, height}}, soil, kCylinderZ).taper = 0.5;
  AddFoliageLobes({0, 0, 0.2 * height}, Vec3{end, side, height} * 0.75, 3, soil, random, body);
}

}  // namespace anyview::world
