#include "core/io/cloud/formats/columns.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "core/io/reasons.h"
#include "core/io/text.h"

namespace anyview {
namespace {

// In order of precedence. Includes the exports of ParaView, VeloView, Ouster Studio and ROS.
constexpr std::array<std::array<std::string_view, 3>, 16> kCoordinateNames = {{
    {"x", "y", "z"},
    {"x1", "y1", "z1"},
    {"points:0", "points:1", "points:2"},
    {"point:0", "point:1", "point:2"},
    {"point_0", "point_1", "point_2"},
    {"points_0", "points_1", "points_2"},
    {"points_m_xyz:0", "points_m_xyz:1", "points_m_xyz:2"},
    {"pos_x", "pos_y", "pos_z"},
    {"point_x", "point_y", "point_z"},
    {"point.x", "point.y", "point.z"},
    {"position_x", "position_y", "position_z"},
    {"position.x", "position.y", "position.z"},
    {"easting", "northing", "elevation"},
    {"easting", "northing", "height"},
    {"x", "y", "elevation"},
    {"x", "y", "height"},
}};

constexpr std::array<std::string_view, 12> kIntensityNames = {
    "intensity",      "scalar_intensity", "i",           "reflectivity", "reflectance",
    "remission",      "reflectivity1",    "intensities", "signal",       "signal1",
    "signal photons", "signal_photons"};

}  // namespace

size_t Columns::GetMinColumnCount() const {
  return std::max(std::ranges::max(xyz), intensity.value_or(0)) + 1;
}

ColumnName::ColumnName(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("/#%'\" "), text.size()));
  name = ToLower(TrimWhitespace(text));
  if (name.ends_with('\'')) name.pop_back();
  const size_t bracket = name.find_first_of("([");
  const bool has_unit_suffix = name.size() > 2 && name[0] >= 'x' &&
                               (name[1] == '_' || name[1] == '/') &&
                               (name.substr(2) == "m" || name.substr(2) == "cm" ||
                                name.substr(2) == "mm" || name.substr(2) == "ft");
  if (bracket != std::string::npos || has_unit_suffix) {
    const size_t unit_start = has_unit_suffix ? 1 : bracket;
    unit = TrimWhitespace(
        name.substr(unit_start + 1, name.find_first_of(")]", unit_start) - unit_start - 1));
    name = std::string(TrimWhitespace(name.substr(0, unit_start)));
  }
}

std::optional<Columns> FindColumns(std::span<const std::string> names) {
  std::vector<std::string> normalized_names;
  for (const std::string& name : names) normalized_names.push_back(ColumnName(name).name);
  const auto find_index = [&](std::string_view name) -> size_t {
    return std::ranges::find(normalized_names, name) - normalized_names.begin();
  };
  for (const auto& [x, y, z] : kCoordinateNames) {
    Columns columns{.xyz = {find_index(x), find_index(y), find_index(z)}};
    if (columns.GetMinColumnCount() > normalized_names.size()) continue;
    for (const std::string_view name : kIntensityNames) {
      if (!columns.intensity && find_index(name) < normalized_names.size())
        columns.intensity = find_index(name);
    }
    return columns;
  }
  return std::nullopt;
}

absl::StatusOr<Columns> SelectColumnsByName(std::span<const std::string> names,
                                            std::span<const std::string> explicit_names) {
  if (const auto columns = FindColumns(names)) return *columns;
  if (!explicit_names.empty()) return SelectColumnsByPosition(names.size(), explicit_names);
  return MakeError(reason::kUnknownColumns, "the fields ({}) do not include x, y and z",
                   MakeExcerpt(absl::StrJoin(names, ", ")));
}

absl::StatusOr<Columns> SelectColumnsByPosition(size_t column_count,
                                                std::span<const std::string> explicit_names) {
  Columns columns;
  if (column_count == 4 || column_count == 5) columns.intensity = 3;
  columns = FindColumns(explicit_names).value_or(columns);
  if (columns.GetMinColumnCount() > column_count) {
    return MakeError(reason::kUnknownColumns, "the file has {} columns, but {} needs {}",
                     column_count, explicit_names.empty() ? "a point" : "the column list",
                     columns.GetMinColumnCount());
  }
  return columns;
}

std::optional<ScalarType> FindScalarType(char kind, uint64_t size) {
  constexpr std::string_view kKinds = "iuiuiuffiu";  // Indexed by ScalarType.
  for (size_t i = 0; i < kKinds.size(); ++i) {
    const auto type = static_cast<ScalarType>(i);
    if (kKinds[i] == kind && GetScalarSize(type) == size) return type;
  }
  return std::nullopt;
}

RecordLayout MakeRecordLayout(std::span<const Field> fields, const Columns& columns, size_t stride,
                              bool big_endian) {
  RecordLayout layout{
      stride,    fields[columns.xyz[0]], fields[columns.xyz[1]], fields[columns.xyz[2]], {},
      big_endian};
  if (columns.intensity) layout.intensity = fields[*columns.intensity];
  return layout;
}

}  // namespace anyview
