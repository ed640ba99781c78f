#pragma once

#include "core/simulate/world/scene_builder.h"

// Each layout shapes the ground, places the sensor and adds the objects.
namespace anyview::world {

void BuildStreet(SceneBuilder& builder, bool has_crossing);
// A street without people or vehicles, whose sidewalks end at `half_width`. See traffic.h.
void BuildEmptyStreet(SceneBuilder& builder, double half_width);
// `layout` is kCarPark, kPlaza or kYard.
void BuildOpenSite(SceneBuilder& builder, Layout layout);
void BuildHall(SceneBuilder& builder);

// Draws what precedes a layout: the sensor and the weather.
void InitializeScene(const WorldOptions& options, Layout layout, uint64_t seed, Sampler& random,
                     Scene& scene);

}  // namespace anyview::world
