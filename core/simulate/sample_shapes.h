#pragma once

#include <span>
#include <string_view>

#include "core/base/random.h"
#include "core/cloud/mesh.h"

namespace anyview {

// A built-in object class. `make_mesh` randomizes the size and posture; the mesh rests on z = 0 and
// faces +x.
struct SampleShape {
  std::string_view label;
  Mesh (*make_mesh)(Random& random);
};

std::span<const SampleShape> GetSampleShapes();

}  // namespace anyview
