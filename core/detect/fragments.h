#pragma once

#include "core/detect/partition.h"
#include "core/detect/pillar_grid.h"

// Merges the fragments that a distance threshold leaves of one object. `sets` holds the clusters of
// the grid's pillars.
namespace anyview {

// On a surface seen at a grazing angle, the gap between columns of returns grows with range until
// it exceeds any tolerance. Follows such a row of collinear columns from the far end of each
// cluster.
void MergeGrazingSurfaces(const PillarGrid& grid, DisjointSets& sets);

// Beams graze a vehicle's roof and pass through its windows, so its far part appears as flat
// fragments behind the rest. Merges each with the nearest vehicle-sized cluster in front of it.
void MergeRoofFragments(const PillarGrid& grid, DisjointSets& sets);

}  // namespace anyview
