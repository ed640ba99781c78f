#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The linear units of a coordinate reference system (CRS).
namespace anyview {

inline constexpr double kMetersPerFoot = 0.3048;
inline constexpr double kMetersPerUsSurveyFoot = 1200.0 / 3937;

struct CrsUnits {
  // Metres per unit; unset if the CRS does not define them.
  std::optional<double> horizontal;
  std::optional<double> vertical;
  bool is_geographic = false;  // The horizontal coordinates are angles.

  // Copies from `fallback` whatever is not defined here.
  void FillFrom(const CrsUnits& fallback) {
    if (!horizontal && !is_geographic) {
      horizontal = fallback.horizontal;
      is_geographic = fallback.is_geographic;
    }
    if (!vertical) vertical = fallback.vertical;
  }
};

// Returns the metres per unit of an EPSG unit of length, such as 9003.
std::optional<double> LookUpEpsgUnit(uint64_t code);

// Returns the units of a projected, vertical or compound EPSG CRS, such as 2263; none for another
// code.
CrsUnits LookUpEpsgCrs(uint64_t code);

// Parses WKT 1, ESRI WKT, WKT 2 or a code such as "EPSG:2263+6360". Accepts untrusted text, and
// returns no units for what it cannot parse.
CrsUnits ParseWktUnits(std::string_view wkt);

}  // namespace anyview
