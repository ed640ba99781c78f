#include "client/cli/labeled_region_options.h"

#include "client/cli/shared_options.h"
#include "core/io/text.h"

namespace anyview::cli {
namespace {

absl::StatusOr<AzimuthRange> ParseAzimuthRange(std::string_view text) {
  std::vector<std::string_view> fields;
  SplitFields(text, ',', fields);
  if (fields.size() == 2) {
    const std::optional<double> min = ParseNumber(fields[0]);
    const std::optional<double> max = ParseNumber(fields[1]);
    if (min && max && *min < *max && *max - *min <= 360)
      return AzimuthRange{Radians(*min), Radians(*max)};
  }
  return InvalidArgumentError(
      "expected MIN,MAX in degrees with MIN < MAX <= MIN + 360, such as -38,38 or 135,225; got "
      "'{}'",
      text);
}

absl::StatusOr<Bounds> ParseLabeledBounds(std::string_view text) {
  absl::StatusOr<Bounds> bounds = ParseRegion(text);
  if (!bounds.ok()) return bounds;
  const Vec3 size = bounds->size();
  if (size.x > 0 && size.y > 0 && size.z > 0) return bounds;
  return InvalidArgumentError("each minimum must be less than its maximum, got '{}'", text);
}

}  // namespace

absl::StatusOr<double> ParseMaxRange(std::string_view text) {
  const std::optional<double> range = ParseNumber(text);
  if (range && *range > 0) return *range;
  return InvalidArgumentError("expected a positive number of metres, got '{}'", text);
}

void AddLabeledRegionOptions(CLI::App& app, LabeledRegion& region) {
  AddParsedOption(app, "--labelled-range", region.max_range, ParseMaxRange,
                  "Objects are labelled only within this horizontal distance of the sensor")
      ->type_name("METRES");
  AddParsedOption(app, "--labelled-azimuth", region.azimuths, ParseAzimuthRange,
                  "Objects are labelled only in this sector, in degrees from +x towards +y")
      ->type_name("MIN,MAX");
  AddParsedOption(app, "--labelled-region", region.bounds, ParseLabeledBounds,
                  "Objects are labelled only in this rectangle of the sensor's frame, in metres")
      ->type_name("XMIN,YMIN,XMAX,YMAX");
}

}  // namespace anyview::cli
