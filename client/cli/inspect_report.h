#pragma once

#include <string>
#include <string_view>

#include "client/cli/json.h"
#include "core/cloud/point_totals.h"

// The part of `inspect`'s output that files and recordings share.
namespace anyview::cli {

Json MakeInspectionJson(const std::string& path, std::string_view kind, std::string_view format,
                        const PointTotals& totals);

// These print nothing if there are no such points.
void PrintNoReturnCounts(const PointTotals& totals);
void PrintPointBounds(const PointTotals& totals);

}  // namespace anyview::cli
