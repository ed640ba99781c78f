#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/cloud/box.h"
#include "core/cloud/vec3.h"

namespace anyview::cli {

using Json = nlohmann::ordered_json;

// Returns one line, with control characters escaped and invalid UTF-8 replaced by U+FFFD.
std::string SerializeJson(const Json& json);

inline Json ToJson(const Vec3& v) { return {v.x, v.y, v.z}; }

inline Json ToJson(const Box& box) {
  return {{"centre", ToJson(box.centre)}, {"size", ToJson(box.size)}, {"heading", box.heading}};
}

// Returns the double with the shortest decimal representation that round-trips to `value`, so that
// 0.1F is serialized as 0.1.
double WidenToShortestDecimal(float value);

}  // namespace anyview::cli
