#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace anyview {

// Why a verdict is unknown.
enum class UnknownReason : uint8_t {
  kNone,        // The verdict is not unknown.
  kUnfamiliar,  // The familiarity is below the model's threshold.
  // These six are reported only for objects that were found in a sweep.
  kTooFewPoints,
  kImplausibleSize,  // The dimensions or the height above the ground do not fit the class.
  kClutter,          // The detector rejected the object.
  kUnclassifiable,   // No features could be extracted.
  kSensorMount,      // It is the vehicle, robot or mast that carries the sensor.
  kUpsideDown,       // The sweep has a ceiling but no ground, and no pose says which way is up.
  kUnspecified,      // A server of another release sent no reason, or one that is not listed here.
};

// Indexed by UnknownReason. The names are public API: see docs/api.md.
inline constexpr auto kUnknownReasonNames = std::to_array<std::string_view>(
    {"", "unfamiliar", "too_few_points", "implausible_size", "clutter", "unclassifiable",
     "sensor_mount", "upside_down", "unspecified"});
static_assert(kUnknownReasonNames.size() == static_cast<size_t>(UnknownReason::kUnspecified) + 1);

inline std::string_view GetUnknownReasonName(UnknownReason reason) {
  return kUnknownReasonNames[static_cast<size_t>(reason)];
}

// Returns kUnspecified for an empty or unrecognized name.
inline UnknownReason ParseUnknownReason(std::string_view name) {
  for (size_t i = 1; i < kUnknownReasonNames.size(); ++i) {
    if (kUnknownReasonNames[i] == name) return static_cast<UnknownReason>(i);
  }
  return UnknownReason::kUnspecified;
}

struct RankedClass {
  std::string label;
  float probability = 0;

  bool operator==(const RankedClass&) const = default;
};

struct Verdict {
  // Every class of the model, by descending probability. With two or more classes, the
  // probabilities sum to 1; with one, see OneClassCalibration.
  std::vector<RankedClass> ranking;
  float familiarity = 0;  // Similarity to the training data; higher is more similar.
  bool unknown = false;   // The object matches none of the classes. Check this before label().
  bool settled = false;   // More points are unlikely to change the label.
  bool final = false;
  uint64_t points_used = 0;
  uint64_t points_dropped = 0;
  uint32_t views = 0;  // The number of views whose scores were averaged.
  std::string model;
  std::string model_version;
  UnknownReason unknown_reason = UnknownReason::kNone;  // kNone if and only if !unknown.

  const std::string& label() const { return ranking.front().label; }
  float confidence() const { return ranking.front().probability; }

  // Sets `unknown` and `unknown_reason` together. `reason` must not be kNone.
  void MarkUnknown(UnknownReason reason) {
    unknown = true;
    unknown_reason = reason;
  }

  bool operator==(const Verdict&) const = default;
};

}  // namespace anyview
