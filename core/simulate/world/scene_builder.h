#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "core/simulate/world/scene.h"

namespace anyview::world {

using KindWeights = std::span<const Weighted<Kind>>;

// Adds objects to a scene so that their footprints never overlap during its duration. Arguments
// are in the current frame: the world's, rotated about its origin by a number of quarter turns.
class SceneBuilder {
 public:
  // The arguments must outlive the builder.
  SceneBuilder(const WorldOptions& options, Sampler& random, Scene& scene);

  Sampler& random() { return random_; }
  Scene& scene() { return scene_; }
  double duration() const { return options_.duration; }

  void SetQuarterTurns(int count) { quarter_turns_ = count; }
  void SetSurface(const Area& area, Surface surface);

  // Positions the sensor and reserves its path. Must precede every addition.
  void PlaceSensor(const Placement& placement);

  // Returns the body's bounds in its own coordinates, or nullopt if the kind is excluded or the
  // footprint is not free.
  std::optional<Bounds> TryAdd(Kind kind, const Placement& placement, BodySpec spec = {});
  // Like TryAdd, but ignores other footprints: for walls that meet, and people on benches.
  void AddOverlapping(Kind kind, const Placement& placement, const BodySpec& spec = {});

  // Adds objects one behind the other along x, each separated by a gap drawn from `gaps`.
  // `lane` gives their y, yaw and speed.
  void AddQueue(KindWeights kinds, Interval x, const Placement& lane, Interval gaps);

  // Keeps later objects out of `area`.
  void Reserve(const Area& area);

  // These return an object that is not part of the scene. The mesh is drawn from its mesh kinds.
  SceneObject MakeObject(Kind kind, const Placement& placement, BodySpec spec = {});
  SceneObject MakeMeshObject(const Placement& placement);

  // Adds the mesh instances that the options request.
  void AddRequestedObjects(const Area& area);

  // Returns a stationary placement in `area`, with a uniform yaw.
  Placement SamplePlacement(const Area& area);
  // Returns a Poisson count with a mean of `density` for each square metre of `area`.
  size_t SampleCount(const Area& area, double density);

 private:
  // An oriented rectangle that moves at a constant velocity.
  struct Footprint {
    Vec3 center;
    Vec3 direction;
    Vec3 velocity;
    double half_length, half_width, radius;
  };

  static Footprint MakeFootprint(const Bounds& bounds, const Placement& placement);
  Placement TransformToWorld(Placement placement) const;
  bool Collide(const Footprint& a, const Footprint& b) const;
  bool TryReserve(const Footprint& footprint);
  bool TryInsert(SceneObject object);

  const WorldOptions& options_;
  Sampler& random_;
  Scene& scene_;
  std::bitset<kKindCount> excluded_kinds_;
  int quarter_turns_ = 0;
  std::vector<Footprint> footprints_;
};

}  // namespace anyview::world
