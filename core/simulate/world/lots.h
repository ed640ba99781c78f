#pragma once

#include "core/simulate/world/scene_builder.h"

// Procedures that populate a rectangle; the layouts are composed of them. Densities are expected
// counts for each square metre.
namespace anyview::world {

KindWeights GetTrafficKinds();
KindWeights GetParkedKinds();
KindWeights GetStreetFurnitureKinds();
KindWeights GetIndustrialKinds();

// Adds objects at random positions, most of them aligned with the axes, and some in short rows.
void ScatterObjects(SceneBuilder& builder, KindWeights kinds, const Area& area, double density);

// Adds people, alone and in groups. If `is_along_x`, most of those who walk do so along x.
void ScatterPeople(SceneBuilder& builder, const Area& area, double density, bool is_along_x);

// Adds people next to randomly chosen stationary objects within 45 m of the sensor.
void AddBystanders(SceneBuilder& builder, size_t count);

// Adds objects of one kind and one shape family at a regular spacing along x.
void AddRegularRow(SceneBuilder& builder, Kind kind, Interval x, double y, double spacing);

// Adds a fence, wall, hedge or barrier along x, with occasional openings.
void AddBoundary(SceneBuilder& builder, Interval x, double y);

// Adds buildings whose facades are near `y` and face -y.
void AddBuildingRow(SceneBuilder& builder, Interval x, double y);

void FillWithParkedVehicles(SceneBuilder& builder, const Area& area);
void FillWithVegetation(SceneBuilder& builder, const Area& area);
void FillWithStorage(SceneBuilder& builder, const Area& area);

}  // namespace anyview::world
