#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/load_driver.h"
#include "client/cli/objects.h"
#include "client/cli/sweep_inputs.h"
#include "client/cli/verdicts.h"
#include "client/client.h"
#include "core/base/errors.h"
#include "core/base/sort.h"
#include "core/base/status_macros.h"
#include "core/simulate/world/traffic.h"
#include "server/process.h"

namespace anyview::cli {
namespace {

constexpr size_t kSampleScanCount = 60;
constexpr int kSampleSweepCount = 30;
// Only the start of a longer sequence is sent, because all requests are held in memory.
constexpr size_t kMaxLoadedPointCount = 10'000'000;

absl::StatusOr<std::vector<PointCloud>> PrepareObjects(const LoadArguments& arguments,
                                                       const v1::ModelInfo& model) {
  std::vector<PointCloud> objects;
  for (const std::string& file : arguments.files) {
    absl::StatusOr<PointCloud> cloud =
        ReadPoints(file, arguments.read_options, model.whole_shapes());
    if (!cloud.ok()) return AnnotateStatus(file, cloud.status());
    if (cloud->points.empty()) return InvalidArgumentError("{} has no points", file);
    if (!model.needs_intensity()) cloud->intensity.clear();
    objects.push_back(*std::move(cloud));
  }
  Random random(1);
  while (arguments.files.empty() && objects.size() < kSampleScanCount)
    objects.push_back(
        ScanSampleShape(GetSampleShapes()[objects.size() % GetSampleShapes().size()], random));
  return objects;
}

// A 64-beam sensor on a pole over a street.
std::vector<PointCloud> SimulateLoadSweeps() {
  const auto traffic = world::GenerateTraffic({.duration = kSampleSweepCount / 10.0}, 1);
  std::vector<PointCloud> sweeps(kSampleSweepCount);
  for (int i = 0; i < kSampleSweepCount; ++i) {
    sweeps[i] = world::RenderTraffic(*traffic, i / 10.0).cloud;
    RoundToFloats(sweeps[i]);
  }
  return sweeps;
}

absl::StatusOr<std::vector<PointCloud>> PrepareSweeps(const LoadArguments& arguments,
                                                      const v1::ModelInfo& model) {
  if (arguments.files.empty()) return SimulateLoadSweeps();
  FileGuard guard;
  ASSIGN_OR_RETURN(const auto reader, OpenSweepInputs(arguments, guard));
  std::vector<PointCloud> sweeps;
  for (size_t point_count = 0; point_count < kMaxLoadedPointCount;) {
    ASSIGN_OR_RETURN(std::optional<LabeledSweep> sweep, reader->ReadNext());
    if (!sweep) break;
    PointCloud& cloud = sweeps.emplace_back(std::move(sweep->cloud));
    cloud.pose = sweep->info.pose;
    if (!model.needs_intensity()) cloud.intensity.clear();
    point_count += cloud.size();
  }
  if (sweeps.empty()) return InvalidArgumentError("{} has no sweeps", arguments.files.front());
  return sweeps;
}

Json SummarizeLoad(LoadResult& result) {
  Sort(result.latencies);
  const auto compute_rate = [&](uint64_t count) {
    return static_cast<double>(count) / result.seconds;
  };
  Json latency = Json::object();
  for (const auto& [name, quantile] :
       {std::pair("p50", 0.5), {"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1.0}})
    latency[name] = WidenToShortestDecimal(
        1e6F * result.latencies[GetQuantileIndex(quantile, result.latencies.size())]);
  return {{"seconds", result.seconds},
          {"requests", result.latencies.size()},
          {"requests_per_second", compute_rate(result.latencies.size())},
          {"sweeps_per_second", compute_rate(result.sweeps)},
          {"objects_per_second", compute_rate(result.objects)},
          {"points_per_second", compute_rate(result.points)},
          {"bytes_per_second", compute_rate(result.bytes)},
          {"latency_us", std::move(latency)},
          {"unanswered", result.unanswered},
          {"errors", result.errors}};
}

void PrintLoadSummary(const Json& summary, bool has_sweeps) {
  const auto get_number = [&](const char* name) { return summary[name].get<double>(); };
  PrintLine(fmt::format("{}, {:.0f} objects, {:.0f} points and {:.1f} MB a second, over {:.1f} s",
                        has_sweeps
                            ? fmt::format("{:.1f} sweeps", get_number("sweeps_per_second"))
                            : fmt::format("{:.0f} requests", get_number("requests_per_second")),
                        get_number("objects_per_second"), get_number("points_per_second"),
                        get_number("bytes_per_second") / 1e6, get_number("seconds")));
  std::vector<std::vector<std::string>> rows = {{"latency"}, {"µs"}};
  for (const auto& [name, value] : summary["latency_us"].items()) {
    rows[0].push_back(name);
    rows[1].push_back(fmt::format("{:.0f}", value.get<double>()));
  }
  PrintTable(rows);
}

}  // namespace

absl::Status RunLoad(const LoadArguments& arguments) {
  constexpr double kMaxRequestCount = 2e8;
  if (arguments.rate * static_cast<double>(arguments.gateways) *
          (arguments.warm_up + arguments.seconds) >
      kMaxRequestCount)
    return InvalidArgumentError("a run is limited to {} requests: lower --rate or --seconds",
                                kMaxRequestCount);
  const Client client(arguments.server.address, arguments.server.credentials);
  ASSIGN_OR_RETURN(const v1::ModelInfo model, client.DescribeModel(arguments.model.name));
  ASSIGN_OR_RETURN(const std::vector<PointCloud> clouds,
                   (arguments.track ? PrepareSweeps : PrepareObjects)(arguments, model));
  PrepareForManyConnections();
  ASSIGN_OR_RETURN(LoadResult result, DriveLoad(arguments, clouds));
  if (result.latencies.empty())
    return InvalidArgumentError(
        "no request was answered after the warm-up: raise --seconds or --rate");

  const Json summary = SummarizeLoad(result);
  if (arguments.json) {
    PrintLine(SerializeJson(summary));
  } else {
    PrintLoadSummary(summary, arguments.track);
  }
  for (const auto& [reason, count] : result.errors)
    ReportError(InvalidArgumentError("{} replies were {}", count, reason));
  if (result.unanswered > 0)
    return InvalidArgumentError("{} requests were unanswered and are excluded from the latencies",
                                result.unanswered);
  return absl::OkStatus();
}

}  // namespace anyview::cli
