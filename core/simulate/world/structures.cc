#include "core/simulate/world/catalog.h"

namespace anyview::world {
namespace {

// Structures extend this far below z = 0, so that sloping ground leaves no gap beneath them.
constexpr double kFoundationZ = -1.5;

Interval SampleSpan(const BodySpec& spec, double min_length, double max_length, Sampler& random) {
  const double length = spec.length > 0 ? spec.length : random(min_length, max_length);
  return {-length / 2, length / 2};
}

// Adds equally spaced square posts, about `spacing` apart, from one end of `x` to the other.
void AddPostRow(Interval x, double y, double spacing, double half_size, Interval z, Body& body) {
  const int gap_count = std::max(1, static_cast<int>(std::lround(x.size() / spacing)));
  for (int i = 0; i <= gap_count; ++i) {
    body.AddCentered({x.Interpolate(static_cast<double>(i) / gap_count), y, z.center()},
                     {half_size, half_size, z.size() / 2});
  }
}

// Adds cartons, drums or sacks that stand in `block`.
void AddGoods(const Block& block, Sampler& random, Body& body) {
  const double style = random(0, 1);
  const Material wrap{.reflectance = random(0.1, 0.6), .gloss = random(0, 0.7)};
  if (style < 0.15) {
    for (const double fraction : {0.25, 0.75}) {
      body.AddPost(block.x.Interpolate(fraction), block.y.center(), block.x.size() / 4,
                   {block.z.min, std::min(block.z.max, block.z.min + 0.9)}, wrap);
    }
  } else if (style < 0.6) {
    body.AddBlock(block, wrap, style < 0.3 ? kRoundedBox : Vec3{});
  } else {
    const double step = block.z.Interpolate(random(0.3, 0.75));
    body.AddBlock({block.x, block.y, {block.z.min, step}}, wrap);
    body.AddBlock({{block.x.Interpolate(random(0, 0.4)), block.x.Interpolate(random(0.6, 1))},
                   {block.y.Interpolate(random(0, 0.4)), block.y.Interpolate(random(0.6, 1))},
                   {step, block.z.max}},
                  wrap);
  }
}

// Adds downpipes, pilasters, meter boxes and climbing plants to the plane y = `y`, facing -y.
void AddWallFixtures(Interval x, double y, double height, Sampler& random, Body& body) {
  for (size_t i = random.SamplePoisson(x.size() * random(0, 0.25)); i > 0; --i) {
    const double position = x.Interpolate(random(0.05, 0.95));
    const double style = random(0, 1);
    if (style < 0.25) {
      body.AddPost(position, y - 0.08, random(0.04, 0.09), {0, height});
    } else if (style < 0.45) {
      body.AddCentered({position, y, height / 2},
                       {random(0.15, 0.4), random(0.1, 0.5), height / 2});
    } else if (style < 0.7) {
      body.AddCentered({position, y, std::min(height, 2.2) * random(0.2, 0.8)},
                       {random(0.15, 0.5), random(0.1, 0.4), random(0.15, 0.5)});
    } else {
      const Vec3 radii{random(0.25, 1.3), random(0.2, 0.6), random(0.3, 1.3)};
      body.AddCentered({position, y, radii.z * random(0.3, 1.2)}, radii,
                       {.extinction = random.SampleLogUniform(1.5, 10)}, kEllipsoid);
    }
  }
}

}  // namespace

void GenerateFence(const BodySpec& spec, Sampler& random, Body& body) {
  const Interval x = SampleSpan(spec, 2, 12, random);
  const double height = random.SampleBernoulli(0.5) ? random(0.8, 1.3) : random(1.4, 2.5);
  const double spacing = random(1.5, 3.2);
  const double post_size = random.SampleBernoulli(0.2) ? random(0.12, 0.25) : random(0.02, 0.06);
  AddPostRow(x, 0, spacing, post_size, {-0.3, height + random(0, 0.25)}, body);
  const Interval y{-0.015, 0.015};
  body.AddBlock({x, y, {height - 0.05, height}});
  const double style = random(0, 1);
  if (style < 0.3) {  // Wire mesh.
    body.AddBlock({x, y, {0, height}}, {.reflectance = 0.08, .transmission = random(0.4, 0.92)});
  } else if (style < 0.6) {  // Pickets.
    body.AddBlock({x, y, {0.1, height}},
                  {.transmission = random(0.3, 0.8), .bar_period = random(0.1, 0.25)});
  } else if (style < 0.8) {  // Rails.
    for (const double fraction : {0.3, 0.63})
      body.AddCentered({0, 0, fraction * height}, {x.max, 0.02, random(0.02, 0.06)});
  } else {  // A hoarding.
    body.AddBlock({x, y, {random(-0.2, 0.2), height}});
  }
  if (random.SampleBernoulli(0.25)) AddWallFixtures(x, 0, height, random, body);
  if (random.SampleBernoulli(0.25)) body.AddBlock({x, {-0.12, 0.12}, {-0.4, random(0.2, 0.7)}});
}

void GenerateGuardrail(const BodySpec& spec, Sampler& random, Body& body) {
  const Interval x = SampleSpan(spec, 4, 16, random);
  const double height = random(0.65, 0.9);
  AddPostRow(x, 0.08, random(2, 4), 0.05, {-0.3, height}, body);
  body.AddBlock({x, {-0.06, 0.03}, {height - 0.32, height}}, kMetal);
}

void GenerateWall(const BodySpec& spec, Sampler& random, Body& body) {
  const Interval x = SampleSpan(spec, 1, 9, random);
  const double height = spec.height > 0 ? spec.height : random.SampleLogUniform(0.4, 3.2);
  const double side = random(0.08, 0.25);
  body.AddBlock({x, {-side, side}, {kFoundationZ, height}}, {.reflectance = random(0.15, 0.6)});
  if (random.SampleBernoulli(0.4)) AddWallFixtures(x, -side, height, random, body);
  if (random.SampleBernoulli(0.4)) {  // Piers.
    const double spacing = random(2.5, 6);
    const double half_size = side + random(0.04, 0.15);
    AddPostRow(x, 0, spacing, half_size, {kFoundationZ, height + random(0, 0.5)}, body);
  }
}

// The facade is on the plane y = 0 and faces -y.
void GenerateBuilding(const BodySpec& spec, Sampler& random, Body& body) {
  const Interval x = SampleSpan(spec, 6, 25, random);
  const double height = random.SampleLogUniform(3.2, 22);
  const double depth = random(6, 14);
  const Material masonry{.reflectance = random(0.12, 0.6)};
  const double style = random(0, 1);
  // A blank wall, an arcade or shop fronts that show an interior, or recessed windows.
  const bool is_open = style > 0.2 && style < 0.5;
  const double recess = style < 0.2 ? 0 : is_open ? random(1, 4) : random(0.12, 0.5);
  const double lintel = std::min(height - 0.3, random(2.2, 3.8));
  const bool has_dark_windows = !is_open && recess > 0 && random.SampleBernoulli(0.6);
  body.AddBlock({x, {recess, depth}, {kFoundationZ, height}},
                has_dark_windows ? Material{.reflectance = 0.03, .gloss = 0.95} : masonry);
  AddWallFixtures(x, 0, height, random, body);
  if (recess == 0) return;
  const double bay = x.size() / std::max(1.0, std::round(x.size() / random(2, 5.5)));
  const double pier = is_open ? random(0.1, 0.45) : bay * random(0.1, 0.33);
  const double thickness = std::min(recess, random(0.25, 0.7));
  for (double center = x.min; center < x.max + 0.01; center += bay) {
    body.AddBlock({{std::max(x.min, center - pier), std::min(x.max, center + pier)},
                   {0, thickness},
                   {kFoundationZ, height}},
                  masonry);
    if (center + bay > x.max + 0.01 || random.SampleBernoulli(is_open ? 0.6 : 0.2)) continue;
    body.AddBlock({{center, center + bay}, {0.03, thickness}, {kFoundationZ, random(0.4, 1.1)}},
                  masonry);
  }
  for (double z = lintel; z < height; z += 3.2) {
    body.AddBlock({x, {0.02, recess}, {z, std::min(height, z + (is_open ? 3.2 : 1.6))}}, masonry);
  }
  if (has_dark_windows) {  // The side walls are masonry too.
    for (const double end : {x.min - 0.02, x.max - 0.1})
      body.AddBlock({{end, end + 0.12}, {0, depth}, {kFoundationZ, height}}, masonry);
  }
  if (is_open && random.SampleBernoulli(0.5))
    body.AddBlock({x, {thickness - 0.03, thickness}, {0, lintel}}, SampleGlass(random));
  if (random.SampleBernoulli(0.25)) {  // An awning.
    body.AddBlock({{x.Interpolate(random(0, 0.4)), x.Interpolate(random(0.6, 1))},
                   {-random(0.8, 2.5), 0},
                   {lintel + 0.1, lintel + random(0.2, 0.6)}});
  }
}

void GeneratePillar(const BodySpec& spec, Sampler& random, Body& body) {
  const double side = random.SampleLogUniform(0.1, 0.5);
  const double height = spec.height > 0 ? spec.height : random.SampleLogUniform(1.2, 6);
  const bool is_round = random.SampleBernoulli(0.4);
  const double end = is_round ? side : side * random(1, 1.6);
  const Vec3 rounding = is_round ? kCylinderZ : Vec3{};
  body.AddBlock({{-end, end}, {-side, side}, {-0.3, height}}, kMatte, rounding);
  if (random.SampleBernoulli(0.35))
    body.AddCentered({}, {end + 0.08, side + 0.08, random(0.3, 1.2)}, kMatte, rounding);
}

void GenerateStairs(const BodySpec&, Sampler& random, Body& body) {
  const double side = random(0.6, 2);
  const int step_count = random.SampleInteger(3, 10);
  const double run = 0.29 * step_count;
  const double rise = 0.17 * step_count;
  const double landing = random(0.3, 1.5);
  for (int i = 0; i < step_count; ++i)
    body.AddBlock({{-side, side}, {0.29 * i - run, landing}, {0.17 * i - 0.1, 0.17 * (i + 1)}});
  if (random.SampleBernoulli(0.3)) return;
  for (const double x : {-side, side}) {
    body.AddRod({x, -run, 1}, {x, 0, rise + 0.9}, 0.025);
    body.AddPost(x, -run, 0.025, {0, 1});
    body.AddPost(x, 0, 0.025, {rise, rise + 0.9});
  }
}

void GenerateCeiling(const BodySpec& spec, Sampler& random, Body& body) {
  const Interval x{-spec.length / 2, spec.length / 2};
  const Interval y{-spec.width / 2, spec.width / 2};
  body.AddBlock({x, y, {spec.height, spec.height + 0.3}});
  const double beam_depth = std::min(random(0.15, 0.7), 0.1 * spec.height);
  const double spacing = random(4, 9);
  for (double beam = x.min + spacing / 2; beam < x.max - 0.3; beam += spacing)
    body.AddBlock({{beam, beam + 0.3}, y, {spec.height - beam_depth, spec.height}});
  for (int i = random.SampleInteger(0, 3); i > 0; --i) {  // Ducts.
    const Vec3 start{x.min, y.Interpolate(random(0.1, 0.9)), spec.height - beam_depth};
    body.AddRod(start, {x.max, start.y, start.z}, beam_depth * random(0.2, 0.5), kMetal);
  }
}

void GenerateContainer(const BodySpec&, Sampler& random, Body& body) {
  // A shipping container, or a shed, kiosk or portable toilet.
  const bool is_shipping = random.SampleBernoulli(0.5);
  const double end = is_shipping ? random.SampleWeighted<double>({{1.5, 1}, {3.03, 4}, {6.1, 2}})
                                 : random.SampleLogUniform(0.55, 3);
  const double side = is_shipping ? 1.22 : std::min(end, random(0.8, 1.5));
  const double height = is_shipping ? (random.SampleBernoulli(0.2) ? 5.2 : 2.6) : random(2, 2.9);
  body.AddBlock({{-end, end}, {-side, side}, {-0.2, height}},
                {.reflectance = random(0.1, 0.5), .gloss = 0.3});
  if (is_shipping) return;
  const double eave = side + random(0.05, 0.4);
  const double pitch = random(0.05, 0.5);
  body.AddBlock({{-end - 0.1, end + 0.1}, {-eave, eave}, {height, height + pitch * eave + 0.05}})
      .Clip({0, eave, height + 0.05}, {0, pitch, 1})
      .Clip({0, -eave, height + 0.05}, {0, -pitch, 1});
}

void GenerateRack(const BodySpec& spec, Sampler& random, Body& body) {
  const Interval x = SampleSpan(spec, 1.5, 8, random);
  const double height = spec.height > 0 ? spec.height : random(1.8, 4);
  const double side = height > 3 ? 0.55 : random(0.2, 0.5);
  const double level_height = height > 3 ? random(1.3, 2) : random(0.45, 0.9);
  const double occupancy = random(0.25, 0.9);
  for (const double y : {-side, side}) AddPostRow(x, y, 2.7, 0.04, {0, height}, body);
  for (double z = 0.1; z < height - 0.4; z += level_height) {
    for (const double y : {-side, side}) body.AddCentered({0, y, z}, {x.max, 0.03, 0.05});
    for (double start = x.min + 0.1; start < x.max - 1.1; start += 1.35) {
      if (!random.SampleBernoulli(occupancy)) continue;
      AddGoods({{start, start + random(0.6, 1.1)},
                {-side, side},
                {z + 0.05, z + level_height * random(0.4, 0.88)}},
               random, body);
    }
  }
}

void GeneratePallet(const BodySpec&, Sampler& random, Body& body) {
  const double side = random(0.4, 0.55);
  const bool is_loaded = random.SampleBernoulli(0.75);
  const double top = is_loaded ? 0.144 : 0.144 * random.SampleInteger(1, 12);
  body.AddBlock({{-0.6, 0.6}, {-side, side}, {0, top}}, {.extinction = 12});
  if (is_loaded) AddGoods({{-0.58, 0.58}, {-side, side}, {top, random(0.5, 2.1)}}, random, body);
}

// Random solids, which stand for machinery, sculptures, rubbish and whatever else has no kind.
void GeneratePile(const BodySpec&, Sampler& random, Body& body) {
  const double end = random.SampleLogUniform(0.2, 2.4);
  const double side = std::min(end, 1.1) * random(0.5, 1);
  const double height = random(0.4, 2.4);
  for (int i = random.SampleInteger(2, 7); i > 0; --i) {
    const Vec3 half_size{end * random(0.1, 0.7), side * random(0.15, 0.8),
                         height * random(0.1, 0.5)};
    const double lift = i > 2 ? random.SampleOrZero(0.5, 0, height - 2 * half_size.z) : 0;
    const Vec3 center{end * random(-0.6, 0.6), side * random(-0.5, 0.5), half_size.z + lift};
    const Vec3 rounding = random.SampleWeighted<Vec3>(
        {{{}, 5}, {kRoundedBox, 2}, {kCylinderZ, 2}, {kCylinderX, 1}, {kEllipsoid, 1}});
    const double pitch = random.SampleOrZero(0.25, -0.5, 0.5);
    body.AddCentered(center, half_size, kMatte, rounding)
        .Rotate(0, pitch, random.SampleOrZero(0.5, -0.8, 0.8));
  }
}

}  // namespace anyview::world
