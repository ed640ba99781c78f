#include "client/cli/find_report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "client/cli/console.h"
#include "client/cli/verdicts.h"

namespace anyview::cli {
namespace {

void PrintObjectsAsJson(const SweepName& name, const Findings& findings) {
  const Scene& scene = findings.scene;
  const bool has_verdicts = !findings.verdicts.empty();
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    const Cluster& cluster = scene.clusters[i];
    Json line = has_verdicts ? ToJson(name.file, findings.verdicts[i]) : Json{{"file", name.file}};
    if (name.recording_index) {
      line["sweep"] = *name.recording_index;
      line["timestamp"] = *name.timestamp;
    }
    line["object"] = i + 1;
    line["box"] = ToJson(cluster.box);
    if (has_verdicts) {
      line["estimated_box"] = ToJson(cluster.estimated_box);
      line["detection_score"] = WidenToShortestDecimal(cluster.detection_score);
    }
    line["clearance"] = cluster.clearance;
    line["ground"] = scene.ground
                         ? Json{{"tilt", scene.ground->tilt}, {"height", scene.ground->height}}
                         : Json();
    line["rows"] = cluster.rows;
    PrintLine(SerializeJson(line));
  }
}

// `verdict` is null without a model.
std::vector<std::string> FormatObjectRow(size_t number, const Cluster& cluster,
                                         const Verdict* verdict) {
  std::vector<std::string> row = {std::to_string(number), "-", "-",
                                  std::to_string(cluster.rows.size())};
  const bool is_classified = verdict != nullptr && !verdict->unknown;
  if (is_classified) {
    row[1] = verdict->label();
    row[2] = fmt::format("{:.0f}%", 100 * cluster.detection_score);
  } else if (verdict != nullptr) {
    row[1] = fmt::format("unknown ({})", GetUnknownReasonName(verdict->unknown_reason));
  }
  const Box& box = is_classified ? cluster.estimated_box : cluster.box;
  for (const double meters : {box.centre.x, box.centre.y, box.size.x, box.size.y, box.size.z})
    row.push_back(fmt::format("{:.1f}", meters));
  row.push_back(fmt::format("{}°", std::lround(Degrees(box.heading))));
  return row;
}

void PrintObjectTable(const Findings& findings, bool list_unknown) {
  Table rows = {
      {"object", "class", "score", "points", "x", "y", "length", "width", "height", "heading"}};
  std::map<std::string_view, size_t> unlisted_counts;
  for (size_t i = 0; i < findings.scene.clusters.size(); ++i) {
    const Verdict* verdict = findings.verdicts.empty() ? nullptr : &findings.verdicts[i];
    if (verdict != nullptr && verdict->unknown && !list_unknown) {
      ++unlisted_counts[GetUnknownReasonName(verdict->unknown_reason)];
    } else {
      rows.push_back(FormatObjectRow(i + 1, findings.scene.clusters[i], verdict));
    }
  }
  if (rows.size() > 1) PrintTable(rows, 2);
  if (unlisted_counts.empty()) return;
  std::vector<std::string> counts;
  counts.reserve(unlisted_counts.size());
  for (const auto& [name, count] : unlisted_counts)
    counts.push_back(fmt::format("{} {}", count, name));
  PrintLine(fmt::format("unknown: {} (--all lists them)", fmt::join(counts, ", ")));
}

}  // namespace

std::string FormatSweepName(const SweepName& name) {
  return name.recording_index ? fmt::format("{}: sweep {}", name.file, *name.recording_index)
                              : name.file;
}

void ReportFindings(const SweepName& name, const Findings& findings,
                    const FindArguments& arguments) {
  const std::string file = FormatSweepName(name);
  const Scene& scene = findings.scene;
  const std::string ground =
      scene.ground ? fmt::format("the sensor is tilted by {:.1f}°, and {:.2f} m above the ground",
                                 scene.ground->tilt, scene.ground->height)
                   : "no ground was found";
  const std::string summary =
      fmt::format("{}: {} objects; {}", file, scene.clusters.size(), ground);
  if (arguments.json) {
    PrintDiagnostic(summary);
    PrintObjectsAsJson(name, findings);
  } else {
    PrintLine(summary);
    PrintObjectTable(findings, arguments.list_unknown);
  }
  if (std::ranges::count(findings.verdicts, UnknownReason::kUpsideDown, &Verdict::unknown_reason) >
      0) {
    PrintDiagnostic(fmt::format(
        "anyview: {} has a ceiling but no ground, and may be upside down (if so, pass --up=-z; "
        "otherwise give the sensor's pose with --pose)",
        file));
  }
}

}  // namespace anyview::cli
