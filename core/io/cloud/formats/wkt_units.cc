#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/io/cloud/formats/crs_units.h"
#include "core/io/text.h"

// The parser is lenient, because LAS writers produce WKT that strict parsers reject or misread: a
// vertical CRS nested in a projected one, a foot with a conversion factor of 1, a truncated end.
namespace anyview {
namespace {

// KEYWORD[value, ..., CHILD[...], ...]. Keywords and values are in lower case and unquoted.
struct WktNode {
  std::string keyword;
  std::vector<std::string> values;
  std::vector<WktNode> children;

  bool HasKeyword(std::initializer_list<std::string_view> keywords) const {
    return std::ranges::find(keywords, keyword) != keywords.end();
  }
};

// Consumes the arguments of `node` and its closing bracket from `text`.
void ConsumeWktArguments(std::string_view& text, size_t depth, WktNode& node) {
  constexpr size_t kMaxWktDepth = 32;
  while (!text.empty() && depth < kMaxWktDepth) {
    size_t end = 0;
    for (bool in_quotes = false; end < text.size(); ++end) {
      in_quotes ^= text[end] == '"';
      if (!in_quotes && std::string_view(",[]()").find(text[end]) != std::string_view::npos) break;
    }
    std::string token = ToLower(TrimWhitespace(text.substr(0, end)));
    const char delimiter = end < text.size() ? text[end] : ']';
    text.remove_prefix(std::min(end + 1, text.size()));
    if (delimiter == '[' || delimiter == '(') {
      node.children.push_back({.keyword = std::move(token)});
      ConsumeWktArguments(text, depth + 1, node.children.back());
      continue;
    }
    if (!token.empty()) {
      std::erase(token, '"');
      node.values.push_back(std::move(token));
    }
    if (delimiter != ',') return;
  }
}

// Returns the metres per unit of the first unit node among the children of `parent`.
std::optional<double> FindWktUnit(const WktNode& parent) {
  const auto unit = std::ranges::find_if(parent.children, [](const WktNode& child) {
    return child.HasKeyword({"unit", "lengthunit"}) && !child.values.empty();
  });
  if (unit == parent.children.end()) return std::nullopt;
  const auto name_contains = [&](std::string_view word) {
    return unit->values[0].find(word) != std::string::npos;
  };
  if (name_contains("degree")) return std::nullopt;
  const double factor = unit->values.size() > 1 ? ParseNumber(unit->values[1]).value_or(0) : 0;
  const bool is_valid = std::isfinite(factor) && factor > 0;
  // Writers leave the factor of a foot at 1, or round it to a few digits.
  if (name_contains("foot") || name_contains("feet") || name_contains("ft")) {
    const bool is_survey_foot = name_contains("us");
    if (!is_valid || factor == 1 || is_survey_foot)
      return is_survey_foot ? kMetersPerUsSurveyFoot : kMetersPerFoot;
  }
  return is_valid ? std::optional(factor) : std::nullopt;
}

// WKT 2 may give each axis its own unit.
std::optional<double> FindWktAxisUnit(const WktNode& crs, size_t axis_index) {
  size_t index = 0;
  for (const WktNode& child : crs.children) {
    if (child.keyword == "axis" && index++ == axis_index) return FindWktUnit(child);
  }
  return std::nullopt;
}

CrsUnits LookUpWktIdentifier(const WktNode& crs) {
  for (const WktNode& child : crs.children) {
    if (child.HasKeyword({"authority", "id"}) && child.values.size() >= 2 &&
        child.values[0] == "epsg")
      return LookUpEpsgCrs(ParseUnsigned(child.values[1]).value_or(0));
  }
  return {};
}

CrsUnits ExtractWktUnits(const WktNode& node) {
  const bool is_horizontal =
      node.HasKeyword({"projcs", "projcrs", "projectedcrs", "derivedprojcrs", "local_cs", "engcrs",
                       "engineeringcrs", "geoccs", "geodcrs", "geodeticcrs"});
  const bool is_vertical = node.HasKeyword({"vert_cs", "vertcs", "vertcrs", "verticalcrs"});
  CrsUnits units{.is_geographic = node.HasKeyword({"geogcs", "geogcrs", "geographiccrs"})};
  // The coordinates of a BOUNDCRS are in its SOURCECRS, not in its TARGETCRS.
  const bool is_container = node.HasKeyword(
      {"", "compd_cs", "compoundcrs", "boundcrs", "sourcecrs", "coordinatemetadata"});
  if (!is_horizontal && !is_vertical && !is_container && !units.is_geographic) return units;

  if (is_horizontal || is_vertical) {
    const std::optional<double> axis_unit = FindWktAxisUnit(node, 0);
    (is_vertical ? units.vertical : units.horizontal) = axis_unit ? axis_unit : FindWktUnit(node);
  }
  if (!is_vertical) units.vertical = FindWktAxisUnit(node, 2);
  for (const WktNode& child : node.children) {
    const CrsUnits child_units = ExtractWktUnits(child);
    // The geographic base of a projected CRS does not describe the coordinates.
    if (is_container || !child_units.is_geographic) units.FillFrom(child_units);
  }
  units.FillFrom(LookUpWktIdentifier(node));
  return units;
}

}  // namespace

CrsUnits ParseWktUnits(std::string_view wkt) {
  constexpr size_t kMaxWktLength = 1 << 20;
  wkt = TrimWhitespace(wkt.substr(0, std::min(wkt.find('\0'), kMaxWktLength)));
  if (ToLower(wkt.substr(0, 5)) == "epsg:") {
    std::vector<std::string_view> codes;
    SplitFields(wkt, '+', codes);
    CrsUnits units;
    for (const std::string_view code : codes)
      units.FillFrom(LookUpEpsgCrs(ParseUnsigned(code.substr(code.rfind(':') + 1)).value_or(0)));
    return units;
  }
  // ESRI lists the horizontal and the vertical CRS without an enclosing node.
  if (wkt.starts_with('"')) wkt.remove_prefix(1);
  WktNode root;
  ConsumeWktArguments(wkt, 0, root);
  return ExtractWktUnits(root);
}

}  // namespace anyview
