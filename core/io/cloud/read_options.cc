#include "core/io/cloud/read_options.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/formats/crs_units.h"
#include "core/io/text.h"

namespace anyview {
namespace {

// Returns an empty vector unless every element is a finite number.
std::vector<double> ParseFiniteNumbers(std::string_view text) {
  std::vector<double> numbers;
  for (const auto part :
       absl::StrSplit(std::string(text), absl::ByAnyChar(", "), absl::SkipEmpty())) {
    const std::optional<double> number = ParseNumber({part.data(), part.size()});
    if (!number || !std::isfinite(*number)) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ParseColumns(std::string_view text) {
  std::vector<std::string> names = absl::StrSplit(ToLower(text), ',');
  for (std::string& name : names) {
    name = std::string(TrimWhitespace(name));
    if (name == "i") name = "intensity";
    if (name != "x" && name != "y" && name != "z" && name != "intensity" && name != "_") {
      return InvalidArgumentError("'{}' is not a column: use x, y, z, intensity, or _ to skip one",
                                  name);
    }
  }
  const auto count_name = [&](const char* name) { return std::ranges::count(names, name); };
  if (count_name("x") != 1 || count_name("y") != 1 || count_name("z") != 1 ||
      count_name("intensity") > 1) {
    return InvalidArgumentError(
        "the columns must name x, y and z once each, as in _,intensity,_,x,y,z");
  }
  return names;
}

absl::StatusOr<double> ParseUnit(std::string_view text) {
  struct NamedUnit {
    std::string_view names;
    double meters;
  };
  constexpr std::array kUnits = {
      NamedUnit{" m metre metres meter meters ", 1},
      NamedUnit{" dm ", 0.1},
      NamedUnit{" cm centimetre centimetres centimeter centimeters ", 0.01},
      NamedUnit{" mm millimetre millimetres millimeter millimeters ", 0.001},
      NamedUnit{" km kilometre kilometres kilometer kilometers ", 1000},
      NamedUnit{" in inch inches ", 0.0254},
      NamedUnit{" ft foot feet ", kMetersPerFoot},
      NamedUnit{" us-ft ftus ", kMetersPerUsSurveyFoot}};
  const std::string name = ToLower(TrimWhitespace(text));
  for (const NamedUnit& unit : kUnits) {
    if (unit.names.find(" " + name + " ") != std::string_view::npos) return unit.meters;
  }
  const std::optional<double> meters =
      ParseLocalizedNumber(name, name.find(',') == std::string::npos ? '.' : ',');
  if (meters && *meters > 0 && std::isfinite(*meters)) return *meters;
  return InvalidArgumentError(
      "'{}' is not a unit: use m, cm, mm, km, in, ft, us-ft or a number of metres", text);
}

absl::StatusOr<UpAxis> ParseUpAxis(std::string_view text) {
  std::string name = ToLower(TrimWhitespace(text));
  if (name.starts_with('\''))
    name.erase(0, 1);  // Spreadsheets escape "-z" so that it is not a formula.
  const bool negative = name.starts_with('-');
  if (negative || name.starts_with('+')) name.erase(0, 1);
  if (name != "x" && name != "y" && name != "z") {
    return InvalidArgumentError("'{}' is not an up axis: use x, y, z, -x, -y or -z", text);
  }
  return UpAxis{name[0] - 'x', negative};
}

absl::StatusOr<Pose> ParsePose(std::string_view text) {
  const std::vector<double> values = ParseFiniteNumbers(text);
  if (values.size() != 3 && values.size() != 6 && values.size() != 7) {
    return InvalidArgumentError(
        "'{}' is not a pose: use x,y,z or x,y,z,roll,pitch,yaw (degrees) or x,y,z,qx,qy,qz,qw",
        text);
  }
  Pose pose{.position = {values[0], values[1], values[2]}};
  if (values.size() == 6)
    pose.orientation =
        MakeQuaternionFromRollPitchYaw(Radians(values[3]), Radians(values[4]), Radians(values[5]));
  if (values.size() == 7) pose.orientation = {values[3], values[4], values[5], values[6]};
  RETURN_IF_ERROR(Validate(pose));
  return pose;
}

absl::StatusOr<Vec3> ParsePosition(std::string_view text) {
  const std::vector<double> values = ParseFiniteNumbers(text);
  if (values.size() != 3) return InvalidArgumentError("'{}' is not a position: use x,y,z", text);
  return Vec3{values[0], values[1], values[2]};
}

absl::StatusOr<Bounds> ParseRegion(std::string_view text) {
  const std::vector<double> values = ParseFiniteNumbers(text);
  if (values.size() == 4)
    return Bounds{{values[0], values[1], -kInfinity}, {values[2], values[3], kInfinity}};
  if (values.size() == 6)
    return Bounds{{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
  return InvalidArgumentError(
      "'{}' is not a region: use xmin,ymin,xmax,ymax or xmin,ymin,zmin,xmax,ymax,zmax", text);
}

}  // namespace anyview
