#include "client/cli/inspect_report.h"

#include <fmt/format.h>

#include "client/cli/console.h"

namespace anyview::cli {

Json MakeInspectionJson(const std::string& path, std::string_view kind, std::string_view format,
                        const PointTotals& totals) {
  const Bounds& bounds = totals.bounds;
  return {{"file", path},
          {"kind", kind},
          {"format", format},
          {"points", totals.finite_count},
          {"min", bounds.empty() ? Json() : ToJson(bounds.min)},
          {"max", bounds.empty() ? Json() : ToJson(bounds.max)},
          {"non_finite", totals.non_finite_count},
          {"zeros", totals.zero_count},
          {"intensity", totals.has_intensity}};
}

void PrintNoReturnCounts(const PointTotals& totals) {
  if (totals.non_finite_count + totals.zero_count == 0) return;
  PrintLine(fmt::format("  no-returns: {} more that are not finite, {} at (0,0,0)",
                        totals.non_finite_count, totals.zero_count));
}

void PrintPointBounds(const PointTotals& totals) {
  const Bounds& bounds = totals.bounds;
  if (bounds.empty()) return;
  const auto print_range = [](char axis, double min, double max) {
    PrintLine(fmt::format("  {}: {:.10g} to {:.10g}, {:.6g} across", axis, min, max, max - min));
  };
  print_range('x', bounds.min.x, bounds.max.x);
  print_range('y', bounds.min.y, bounds.max.y);
  print_range('z', bounds.min.z, bounds.max.z);
}

}  // namespace anyview::cli
