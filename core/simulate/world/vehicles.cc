#include "core/simulate/world/catalog.h"

namespace anyview::world {
namespace {

// Dark paint has the reflectance of a few percent, and drops most oblique returns.
Material SamplePaint(Sampler& random) {
  return {.reflectance =
              random.SampleBernoulli(0.3) ? random.SampleLogUniform(0.004, 0.06) : random(0.1, 0.7),
          .gloss = random(0.5, 0.95)};
}

void AddAxle(Body& body, double x, double half_width, double radius, double tire_width) {
  for (const double side : {-1.0, 1.0}) {
    body.AddCentered({x, side * (half_width - tire_width / 2 - 0.02), radius},
                     {radius, tire_width / 2, radius}, {.reflectance = 0.1}, kCylinderY);
  }
}

void AddMirrors(Body& body, const Vec3& left_center, const Vec3& half_size) {
  body.AddCentered(left_center, half_size, kMetal, kRoundedBox);
  body.AddCentered({left_center.x, -left_center.y, left_center.z}, half_size, kMetal, kRoundedBox);
}

// The side profile of a passenger vehicle. Runs are horizontal distances.
struct CarProfile {
  double length, width, height;
  double clearance;
  double belt_fraction;  // The height of the windows' lower edge, over `height`.
  double hood_run, windshield_run, rear_window_run, deck_run;
  double wheel_radius;
  double glazed_fraction = 1;  // Of the cabin's length, from its front; the rest has panels.
  double bed_run = 0;          // An open load bed replaces this much of the body's rear.
};

void AddCarLowerBody(const CarProfile& car, const Material& paint, Sampler& random, Body& body) {
  const double front = car.length / 2;
  const double side = car.width / 2;
  const double belt = car.belt_fraction * car.height;
  const double arch = std::min(2.05 * car.wheel_radius, belt - 0.2);
  const double front_axle = front - random(0.75, 1.0) * std::min(1.0, car.length / 4.3);
  const double rear_axle = -front + random(0.15, 0.23) * car.length;
  const double opening = 1.15 * car.wheel_radius;
  // In plan view the front is an arc, and the rear is flat between rounded corners.
  const Vec3 front_rounding{1, random(0.08, 0.32), random(0.02, 0.12)};
  const double rear_corner = random(0.1, 0.3) * (car.height > 1.9 ? 0.5 : 1);
  const Vec3 rear_rounding{1 - rear_corner * random(0.1, 0.7), rear_corner, random(0.01, 0.06)};
  const double cowl = front - car.hood_run;
  const double hood_drop = random(0.1, 0.36);
  const double hood_camber = random(0.02, 0.1);
  const double shoulder = random(0.03, 0.12);
  const auto add_upper_part = [&](const Vec3& rounding, double direction) -> Solid& {
    Solid& part = body.AddBlock({{-front, front}, {-side, side}, {arch, belt}}, paint, rounding);
    for (const double sign : {-1.0, 1.0})
      part.Clip({0, sign * (side - shoulder), belt}, {0, sign * 0.2, shoulder});
    return part.Clip({cowl - 0.3, 0, 0}, {-direction, 0, 0});
  };
  Solid& nose = add_upper_part(front_rounding, 1);
  for (const double sign : {-1.0, 1.0})
    nose.Clip({cowl, 0, belt + 0.02}, {hood_drop / car.hood_run, sign * hood_camber, 1});
  nose.Clip({front, 0, std::max(arch, belt - hood_drop - 0.15)}, {random(0.5, 2), 0, 1});
  Solid& upper = add_upper_part(rear_rounding, -1);
  if (car.bed_run > 0) {
    const double bed_front = car.bed_run - front;
    upper.Clip({bed_front, 0, 0}, {-1, 0, 0});
    body.AddBlock({{0.05 - front, bed_front}, {-side, side}, {arch, arch + 0.1}}, kRubber);
    body.AddBlock({{0.05 - front, 0.13 - front}, {-side, side}, {arch, belt}}, paint);
    for (const double y : {-side, side - 0.12})
      body.AddBlock({{0.05 - front, bed_front}, {y, y + 0.12}, {arch, belt}}, paint);
  }
  // The bumpers and the sill leave the wheel arches open.

  body.AddBlock({{-front, front}, {-side, side}, {car.clearance, arch}}, paint,
                {1, front_rounding.y, 0.04})
      .Clip({front_axle + opening, 0, 0}, {-1, 0, 0});
  body.AddBlock({{-front, front}, {-side, side}, {car.clearance + random(0.03, 0.18), arch}}, paint,
                rear_rounding)
      .Clip({rear_axle - opening, 0, 0}, {1, 0, 0});
  body.AddBlock({{rear_axle + opening, front_axle - opening}, {-side, side}, {car.clearance, arch}},
                paint);
  body.AddBlock({{rear_axle - opening, front_axle + opening},
                 {0.35 - side, side - 0.35},
                 {car.clearance, arch}},
                kRubber);
  for (const double x : {front_axle, rear_axle}) AddAxle(body, x, side, car.wheel_radius, 0.22);
  // Number plates and tail lights return light whatever the paint.
  body.AddCentered({front - 0.02, 0, car.clearance + 0.25}, {0.02, 0.22, 0.06}, kRetroreflector);
  body.AddCentered({0.03 - front, 0, random(0.5, belt - 0.15)}, {0.03, 0.22, 0.07},
                   kRetroreflector);
  for (const double sign : {-1.0, 1.0}) {
    body.AddCentered(
        {front * (0.045 - std::min(1.0, std::sqrt((1 - 0.65 * rear_corner) / rear_rounding.x))),
         sign * side * 0.72, belt - 0.16},
        {front * 0.04, 0.15, 0.06}, kRetroreflector, kRoundedBox);
  }
}

void AddCarCabin(const CarProfile& car, const Material& paint, Sampler& random, Body& body) {
  const double belt = car.belt_fraction * car.height;
  const double crown = random(0.04, 0.09);
  const double eave = car.height - crown - 0.04;
  const Interval base{car.deck_run - car.length / 2, car.length / 2 - car.hood_run};
  const Interval roof{base.min + car.rear_window_run, base.max - car.windshield_run};
  const double base_side = car.width / 2 - 0.07;
  const double roof_side = base_side - random(0.1, 0.24);
  const double rise = eave - belt;
  const auto add_section = [&](Interval x, const Material& material) {
    Solid& section = body.AddBlock({x, {-base_side, base_side}, {belt, eave}}, material);
    for (const double sign : {-1.0, 1.0}) {
      section.Clip({base.max, 0, belt}, {rise, sign * 0.2 * rise, car.windshield_run})
          .Clip({base.min, 0, belt}, {-rise, sign * 0.1 * rise, car.rear_window_run})
          .Clip({0, sign * base_side, belt}, {0, sign * rise, base_side - roof_side});
    }
  };
  const double glazing_start = base.Interpolate(1 - car.glazed_fraction);
  add_section({glazing_start, base.max}, SampleGlass(random));
  if (car.glazed_fraction < 1) add_section({base.min, glazing_start}, paint);
  body.AddBlock({{roof.min - 0.08, roof.max + 0.08}, {-roof_side, roof_side}, {eave, car.height}},
                paint, {0.6, 0.5, 0})
      .Clip({roof.max + 0.08, 0, eave + 0.03}, {crown, 0, 0.5})
      .Clip({roof.min - 0.08, 0, eave + 0.04}, {-crown, 0, 0.7});
  const double rear_pillar_radius = random(0.06, 0.13);
  const double seat_x = roof.max - random(0.35, 0.6);
  const Material upholstery{.reflectance = random.SampleLogUniform(0.03, 0.3)};
  for (const double sign : {-1.0, 1.0}) {
    const auto add_pillar = [&](double base_x, double roof_x, double radius) {
      body.AddRod({base_x, sign * (base_side - radius), belt - 0.03},
                  {roof_x, sign * (roof_side - radius), eave}, radius, paint);
    };
    add_pillar(base.max - 0.12, roof.max - 0.03, 0.045);
    add_pillar(seat_x - 0.1, seat_x - 0.15, 0.055);
    add_pillar(base.min + 0.2, roof.min + 0.1, rear_pillar_radius);
    for (double x = seat_x; x > roof.min + 0.05 && x > glazing_start; x -= 0.9) {
      body.AddCentered({x, sign * 0.37, belt}, {0.09, 0.24, std::min(0.36, rise - 0.05)},
                       upholstery, {0.3, 1, 0.8});
    }
  }
  AddMirrors(body, {base.max - 0.45, car.width / 2 + 0.02, belt + 0.07}, {0.06, 0.09, 0.065});
  if (random.SampleBernoulli(0.1)) {  // A roof box, a ladder or a taxi sign.
    const Vec3 half_size{random(0.1, 0.45) * roof.size(), random(0.15, 0.45), random(0.05, 0.17)};
    body.AddCentered({roof.center(), 0, car.height + half_size.z}, half_size, kMatte, kRoundedBox);
  }
}

void AddCar(const CarProfile& car, Sampler& random, Body& body) {
  body.solids.reserve(32);
  const Material paint = SamplePaint(random);
  AddCarLowerBody(car, paint, random, body);
  AddCarCabin(car, paint, random, body);
}

// Adds a truck's cab, whose bumper is at x = `front`. Returns the x of its rear wall.
double AddTruckCab(double front, double side, double height, Sampler& random, Body& body) {
  const Material paint = SamplePaint(random);
  const double hood_run = random.SampleOrZero(0.35, 0.8, 1.7);
  const Interval x{front - hood_run - random(1.5, 2.2), front - hood_run};
  const double belt = height * random(0.55, 0.65);
  const double eave = height - random(0.12, 0.35);
  const double rake = random(0.1, 0.45);
  const double floor = random(0.35, 0.55);
  body.AddBlock({x, {-side, side}, {floor, belt}}, paint, {0.55, 0.55, 0});
  body.AddBlock({{x.min, x.min + 0.5}, {-side, side}, {belt, eave}}, paint);
  body.AddBlock({{x.min + 0.5, x.max}, {0.04 - side, side - 0.04}, {belt, eave}},
                SampleGlass(random))
      .Clip({x.max, 0, belt}, {eave - belt, 0, rake});
  body.AddBlock({{x.min, x.max - rake}, {-side, side}, {eave, height}}, paint, kRoundedBox);
  for (const double y : {0.07 - side, side - 0.07})
    body.AddRod({x.max - 0.08, y, belt}, {x.max - rake - 0.08, y, eave}, 0.06, paint);
  if (hood_run > 0) {
    body.AddBlock({{x.max - 0.3, front}, {-0.85 * side, 0.85 * side}, {floor, belt}}, paint,
                  kRoundedBox)
        .Clip({x.max, 0, belt}, {0.2, 0, 1});
  }
  body.AddBlock({{front - 0.2, front}, {-side, side}, {floor - 0.08, floor + 0.22}}, kMetal);
  AddMirrors(body, {x.max - 0.35, side + 0.14, belt + 0.3}, {0.05, 0.1, 0.2});
  return x.min;
}

// Adds a cargo body that fills `cargo`: a box, a tank, a tipper, a refuse body or a flatbed.
void AddCargoBody(const Block& cargo, Sampler& random, Body& body) {
  const Material panel{.reflectance = random(0.1, 0.7), .gloss = random(0, 0.6)};
  const double floor = cargo.z.min;
  body.AddBlock({cargo.x, cargo.y, {floor - 0.15, floor}});
  const double style = random(0, 1);
  if (style < 0.5) {
    body.AddBlock(cargo, panel);
  } else if (style < 0.58) {
    body.AddBlock({cargo.x, cargo.y, {floor, std::min(cargo.z.max, floor + 2.1)}}, panel,
                  {0.15, 1, 1});
  } else if (style < 0.68) {
    body.AddBlock(cargo, panel, {0.3, 0.55, 0.55})
        .Clip({cargo.x.min, 0, cargo.z.Interpolate(0.4)}, {-1, 0, random(0.3, 0.9)});
  } else {
    const Interval z{floor, floor + random(0.1, 0.6) * cargo.z.size()};
    for (const double y : {cargo.y.min, cargo.y.max - 0.06})
      body.AddBlock({cargo.x, {y, y + 0.06}, z}, panel);
    body.AddBlock({{cargo.x.min, cargo.x.min + 0.06}, cargo.y, z}, panel);
    body.AddBlock({{cargo.x.max - 0.08, cargo.x.max}, cargo.y, {floor, cargo.z.Interpolate(0.7)}},
                  {.transmission = random.SampleOrZero(0.5, 0.3, 0.7)});
    for (int i = random.SampleInteger(0, 4); i > 0; --i) {
      const double start = random(0, 0.7);
      body.AddBlock({{cargo.x.Interpolate(start), cargo.x.Interpolate(start + random(0.1, 0.3))},
                     {cargo.y.min * random(0.2, 0.9), cargo.y.max * random(0.2, 0.9)},
                     {floor, cargo.z.Interpolate(random(0.2, 0.9))}});
    }
  }
}

// Adds the frame, the rear axles and the underride guards below `cargo`.
void AddChassis(const Block& cargo, double wheel_radius, Sampler& random, Body& body) {
  const double side = cargo.y.max;
  body.AddBlock({cargo.x, {-0.45, 0.45}, {wheel_radius, cargo.z.min}}, kRubber);
  double axle = cargo.x.Interpolate(random(0.18, 0.33));
  for (int i = cargo.x.size() > 6 ? random.SampleInteger(1, 3) : 1; i > 0; --i) {
    AddAxle(body, axle, side, wheel_radius, std::min(0.55, 0.4 * side));
    axle += 2.4 * wheel_radius;
  }
  body.AddBlock({{cargo.x.min, cargo.x.min + 0.1}, {0.1 - side, side - 0.1}, {0.4, 0.55}}, kMetal);
  if (axle < cargo.x.max - 1 && random.SampleBernoulli(0.7)) {
    body.AddBlock({{axle, axle + random(0.4, 0.95) * (cargo.x.max - axle)},
                   {0.05 - side, side - 0.05},
                   {random(0.3, 0.5), cargo.z.min - 0.2}},
                  {.transmission = random.SampleOrZero(0.4, 0.3, 0.6)});
  }
}

}  // namespace

void GenerateCar(const BodySpec&, Sampler& random, Body& body) {
  if (random.SampleBernoulli(0.5)) {  // A sedan or a coupe.
    AddCar({random(4.2, 5.1), random(1.68, 1.9), random(1.33, 1.53), random(0.15, 0.24),
            random(0.64, 0.7), random(0.95, 1.3), random(0.7, 0.95), random(0.55, 0.9),
            random(0.4, 0.75), random(0.3, 0.34)},
           random, body);
    return;
  }
  // A hatchback, an estate or a city car.
  const double length = random.SampleBernoulli(0.08) ? random(2.7, 3.5) : random(3.5, 4.8);
  AddCar({length, random(1.55, 1.75) + 0.06 * (length - 3), random(1.4, 1.62), random(0.15, 0.24),
          random(0.6, 0.68), length * random(0.17, 0.25), length * random(0.16, 0.21),
          random(0.2, 0.65), random(0.08, 0.2), random(0.28, 0.33)},
         random, body);
}

void GenerateSuv(const BodySpec&, Sampler& random, Body& body) {
  const double size = random(0, 1);
  AddCar({random(4.0, 4.5) + 0.8 * size, random(1.72, 1.85) + 0.18 * size,
          random(1.55, 1.7) + 0.3 * size, random(0.2, 0.33), random(0.61, 0.68), random(0.95, 1.3),
          random(0.45, 0.85), random(0.12, 0.55), random(0.06, 0.18), random(0.34, 0.4)},
         random, body);
  if (random.SampleBernoulli(0.1)) {  // A spare wheel.
    body.AddCentered({body.ComputeBounds().min.x - 0.08, 0, 0.95}, {0.12, 0.36, 0.36}, kRubber,
                     kCylinderX);
  }
}

void GenerateVan(const BodySpec&, Sampler& random, Body& body) {
  // From a people carrier to a long-wheelbase van with a high roof.
  const double size = random(0, 1);
  const double height = random(1.68, 1.95) + 0.85 * size;
  AddCar({random(4.1, 4.9) + (0.8 + 1.4 * size) * size, random(1.68, 1.85) + 0.26 * size, height,
          random(0.18, 0.3), (random(1.0, 1.15) + 0.2 * size) / height, random(0.3, 1.0),
          random(0.5, 1.0), random(0.05, 0.3), random(0.04, 0.1), random(0.31, 0.36),
          random.SampleBernoulli(0.3 + 0.5 * size) ? random(0.3, 0.42) : 1},
         random, body);
}

void GeneratePickup(const BodySpec&, Sampler& random, Body& body) {
  const double length = random(4.9, 6.1);
  const double bed_run = length * random(0.29, 0.38);
  const bool has_canopy = random.SampleBernoulli(0.25);
  AddCar({length, random(1.78, 2.03), random(1.72, 2.0), random(0.27, 0.4), random(0.64, 0.7),
          random(1.15, 1.45), random(0.5, 0.75), random(0.08, 0.2), has_canopy ? 0.08 : bed_run,
          random(0.37, 0.42), has_canopy ? 0.6 : 1, has_canopy ? 0 : bed_run},
         random, body);
}

void GenerateTruck(const BodySpec&, Sampler& random, Body& body) {
  const double size = random(0, 1);
  const bool is_articulated = random.SampleBernoulli(0.12);
  const double front = (is_articulated ? random(13, 17) : random(4.8, 6) + 5 * size * size) / 2;
  const double scale = is_articulated ? 1 : size;
  const double side = random(0.85, 1.0) + 0.28 * scale;
  const double wheel_radius = 0.34 + 0.18 * scale;
  const double cab_height = random(1.95, 2.3) + scale;
  const double cab_rear = AddTruckCab(front, side * random(0.9, 1), cab_height, random, body);
  AddAxle(body, front - 1.15, side, wheel_radius, 0.28);
  if (is_articulated) AddAxle(body, cab_rear - 2, side, wheel_radius, 0.55);
  const Block cargo{{-front, cab_rear - random(0.08, is_articulated ? 1.0 : 0.35)},
                    {-side, side},
                    {2 * wheel_radius + 0.2, std::min(4.1, cab_height + random(0.1, 1.1))}};
  body.AddBlock({{cargo.x.max, cab_rear}, {-0.45, 0.45}, {wheel_radius, cargo.z.min}}, kRubber);
  AddChassis(cargo, wheel_radius, random, body);
  AddCargoBody(cargo, random, body);
}

void GenerateTrailer(const BodySpec&, Sampler& random, Body& body) {
  const bool is_heavy = random.SampleBernoulli(0.6);
  const double front = is_heavy ? random(3.8, 6.8) : random(1.3, 3);
  const double side = is_heavy ? 1.25 : random(0.8, 1.15);
  const double wheel_radius = is_heavy ? 0.5 : 0.3;
  const Block cargo{{-front, front},
                    {-side, side},
                    {2 * wheel_radius + 0.15, is_heavy ? random(3.3, 4.1) : random(1.8, 2.8)}};
  AddChassis(cargo, wheel_radius, random, body);
  AddCargoBody(cargo, random, body);
  if (is_heavy) {
    for (const double y : {-0.6, 0.6}) body.AddPost(front - 2.3, y, 0.08, {0, cargo.z.min});
  } else {
    body.AddRod({front, 0, 0.5}, {front + 1.1, 0, 0.5}, 0.06);
    body.AddPost(front + 0.8, 0, 0.04, {0, 0.8});
  }
}

void GenerateBus(const BodySpec&, Sampler& random, Body& body) {
  const bool is_minibus = random.SampleBernoulli(0.2);
  const double front = is_minibus ? random(3.2, 4.4) : random(5, 6.8);
  const double side = is_minibus ? random(1.0, 1.15) : random(1.22, 1.3);
  const double belt = is_minibus ? random(1.3, 1.5) : random(1.15, 1.9);
  const Material paint{.reflectance = random(0.1, 0.7), .gloss = random(0.4, 0.9)};
  const Material glass = SampleGlass(random);
  const Interval x{-front, front};
  const Interval y{-side, side};
  const Vec3 rounding{1, random(0.02, 0.08), 0};
  body.AddBlock({x, y, {random(0.25, 0.4), belt}}, paint, rounding);
  double floor = belt;
  for (int deck = !is_minibus && belt < 1.4 && random.SampleBernoulli(0.4) ? 2 : 1; deck > 0;
       --deck) {
    const Interval windows{floor, floor + random(0.85, 1.15)};
    const double rear_wall = random(0.1, 0.9) - front;
    body.AddBlock({x, y, windows}, glass, rounding);
    body.AddBlock({{0.05 - front, rear_wall}, y, windows}, paint);
    for (const double pillar_y : {-side - 0.01, side - 0.05}) {
      body.AddBlock({{-0.96 * front, 0.96 * front}, {pillar_y, pillar_y + 0.06}, windows},
                    {.transmission = 0.87, .bar_period = 1.4});
    }
    // Seats and passengers.
    body.AddBlock({{rear_wall, front - 0.8}, {0.1 - side, side - 0.1}, {floor, floor + 0.55}},
                  {.reflectance = 0.15, .extinction = 0.6});
    floor = windows.max + random(0.35, 0.6);
    body.AddBlock({x, y, {windows.max, floor}}, paint, {1, rounding.y, 0.03});
  }
  const double unit_x = random(-0.5, 0.5) * front;
  body.AddCentered({unit_x, 0, floor}, {random(0.8, 1.5), 0.85, random(0.05, 0.3)}, paint,
                   kRoundedBox);
  for (const double axle : {0.6 * front, -0.5 * front}) AddAxle(body, axle, side + 0.03, 0.48, 0.3);
  AddMirrors(body, {front - 0.05, side + 0.15, belt + 0.8}, {0.06, 0.1, 0.2});
}

void GenerateExcavator(const BodySpec&, Sampler& random, Body& body) {
  const double front = random(1.1, 2.3);
  const double side = 0.45 + 0.4 * front;
  const double deck = 0.3 + 0.3 * front;
  const double roof = random(2.3, 2.5) + 0.4 * (front - 1);
  const Material paint = SamplePaint(random);
  for (const double y : {-side, side - 0.45})  // The tracks.
    body.AddBlock({{-front, front}, {y, y + 0.45}, {0, deck}}, {.reflectance = 0.12}, {1, 0, 0.3});
  body.AddBlock({{-front, 0.5 * front}, {-side, side}, {deck, deck + random(0.6, 1.2)}}, paint,
                kRoundedBox);
  const Block cab{{-0.2 * front, 0.6 * front}, {0, side}, {deck, roof}};
  body.AddBlock(cab, SampleGlass(random));
  body.AddLegs(cab, 0.05);
  body.AddBlock({cab.x, cab.y, {roof - 0.08, roof}}, paint);
  const Vec3 elbow{front * random(1.2, 2), -0.25, roof * random(0.8, 1.4)};
  const Vec3 bucket{elbow.x + random(-0.3, 1), -0.25, 0.4};
  body.AddRod({0.3 * front, -0.25, deck + 0.3}, elbow, 0.11 * front, paint);
  body.AddRod(elbow, bucket, 0.08 * front, paint);
  body.AddCentered(bucket, {0.45, 0.2 * front, 0.4}, kMatte, kCylinderY);
}

void GenerateForklift(const BodySpec&, Sampler& random, Body& body) {
  const double side = random(0.48, 0.68);
  const double front = random(0.8, 1.25);
  const double roof = random(2.0, 2.3);
  const double fork_height = random(0.05, 0.5);
  body.AddBlock({{-front, front - 0.2}, {-side, side}, {0.12, random(0.95, 1.25)}}, kMatte,
                kRoundedBox);
  const Block guard{{-0.55 * front, 0.6 * front}, {0.06 - side, side - 0.06}, {0.9, roof}};
  body.AddLegs(guard, 0.04);
  body.AddBlock({guard.x, guard.y, {roof - 0.05, roof}}, {.transmission = 0.4});
  body.AddCentered({-0.25 * front, 0, 1.3}, {0.12, 0.25, random(0.2, 0.55)}, kRubber, kRoundedBox);
  const double mast_height = random(2, 3);
  for (const double y : {-0.3, 0.3}) {
    body.AddBlock({{front - 0.15, front}, {y - 0.06, y + 0.06}, {0.1, mast_height}}, kMetal);
    body.AddCentered({front + 0.55, y, fork_height}, {0.55, 0.05, 0.025}, kMetal);
  }
  for (const double x : {-0.65 * front, 0.6 * front}) AddAxle(body, x, side + 0.03, 0.27, 0.2);
  if (random.SampleBernoulli(0.4))
    body.AddBlock({{front, front + 1.15}, {-0.5, 0.5}, {fork_height, random(0.9, 1.7)}});
}

}  // namespace anyview::world
