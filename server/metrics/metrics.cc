#include "server/metrics/metrics.h"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "core/base/errors.h"
#include "wire/track_conversions.h"

namespace anyview {
namespace {

// Registering a name again returns the existing family.
auto& GetCounterFamily(prometheus::Registry& registry, const std::string& name,
                       const std::string& help) {
  return prometheus::BuildCounter().Name("anyview_" + name).Help(help).Register(registry);
}

auto& GetGaugeFamily(prometheus::Registry& registry, const std::string& name,
                     const std::string& help) {
  return prometheus::BuildGauge().Name("anyview_" + name).Help(help).Register(registry);
}

auto& GetHistogramFamily(prometheus::Registry& registry, const std::string& name,
                         const std::string& help) {
  return prometheus::BuildHistogram().Name("anyview_" + name).Help(help).Register(registry);
}

using Buckets = prometheus::Histogram::BucketBoundaries;

// Ignores a label that is not one of the model's classes.
void IncrementClass(const std::map<std::string, prometheus::Counter*>& counters,
                    const std::string& label) {
  if (const auto entry = counters.find(label); entry != counters.end()) entry->second->Increment();
}

// Sets a series to 1 for each of `labels`, and removes the other series in `published`.
void ReplaceInfoSeries(prometheus::Family<prometheus::Gauge>& family,
                       std::span<const prometheus::Labels> labels,
                       std::set<prometheus::Gauge*>& published) {
  std::set<prometheus::Gauge*> current;
  for (const prometheus::Labels& series : labels)
    (*current.insert(&family.Add(series)).first)->Set(1);
  for (prometheus::Gauge* gauge : std::exchange(published, current)) {
    if (!current.contains(gauge)) family.Remove(gauge);
  }
}

}  // namespace

void ModelMetrics::CountFoundObject(const Verdict& verdict) const {
  (verdict.unknown ? found_unknown.at(verdict.unknown_reason) : found.at(verdict.label()))
      ->Increment();
}

void ModelMetrics::CountFinalVerdict(const Verdict& verdict) const {
  (verdict.unknown ? unknown_verdicts : *verdicts.at(verdict.label())).Increment();
  dropped_points.Increment(static_cast<double>(verdict.points_dropped));
}

void ModelMetrics::CountNewTrack(const Track& track) const { IncrementClass(tracks, track.label); }

void ModelMetrics::CountEvent(const TrackEvent& event) const {
  IncrementClass(events[static_cast<size_t>(event.type)], event.label);
}

void MethodMetrics::CountRequest(std::chrono::duration<double> latency) const {
  requests.Increment();
  seconds.Observe(latency.count());
}

Metrics::Metrics()
    : registry_(std::make_shared<prometheus::Registry>()),
      recognize_(RegisterMethod("Recognize")),
      classify_(RegisterMethod("Classify")),
      find_objects_(RegisterMethod("FindObjects")),
      track_(RegisterMethod("Track")),
      ready_(GetGaugeFamily(*registry_, "ready",
                            "1 while a model is loaded and the server is not stopping.")
                 .Add({})),
      bad_credentials_(
          GetGaugeFamily(*registry_, "bad_credentials",
                         "1 while the token file or a TLS file is unreadable or invalid.")
              .Add({})),
      memory_(GetGaugeFamily(*registry_, "memory_bytes",
                             "Bytes charged to sessions, requests and replies.")
                  .Add({})),
      memory_limit_(
          GetGaugeFamily(*registry_, "memory_limit_bytes", "The limit on anyview_memory_bytes.")
              .Add({})),
      open_streams_(
          GetGaugeFamily(*registry_, "open_streams", "Recognize streams that are open.").Add({})),
      open_sessions_(
          GetGaugeFamily(*registry_, "open_sessions", "Sessions that are open.").Add({})),
      open_sites_(GetGaugeFamily(*registry_, "open_sites", "Track streams that are open.").Add({})),
      open_tracks_(GetGaugeFamily(*registry_, "open_tracks", "Current tracks that are not unknown.")
                       .Add({})),
      track_lag_(GetHistogramFamily(*registry_, "track_lag_seconds",
                                    "How far live Track streams are behind their timestamps.")
                     .Add({}, Buckets{0.01, 0.03, 0.1, 0.3, 1, 3})),
      abandoned_sessions_(GetCounterFamily(*registry_, "abandoned_sessions_total",
                                           "Sessions that went idle, or whose stream ended first.")
                              .Add({})),
      errors_(GetCounterFamily(*registry_, "errors_total", "Errors sent to clients, by reason.")) {
  // rate() misses the first increment of a new series, so the alerted reasons start at 0.
  for (const Reason& rejection :
       {reason::kTooManySessions, reason::kTooManyStreams, reason::kOutOfMemory, reason::kTooLarge,
        reason::kUnauthenticated, reason::kOverloaded})
    errors_.Add({{"reason", std::string(rejection.name)}});
}

std::string Metrics::Serialize() const {
  return prometheus::TextSerializer().Serialize(registry_->Collect());
}

std::shared_ptr<const ModelMetrics> Metrics::RegisterModel(const Model& model) {
  const prometheus::Labels name_label = {{"model", model.name}};
  const auto make_reason_labels = [&](UnknownReason unknown_reason) {
    return prometheus::Labels{{"model", model.name},
                              {"reason", std::string(GetUnknownReasonName(unknown_reason))}};
  };
  auto metrics = std::make_shared<ModelMetrics>(ModelMetrics{
      GetCounterFamily(*registry_, "points_total", "Points received.").Add(name_label),
      GetCounterFamily(*registry_, "dropped_points_total",
                       "Invalid returns among the points of final verdicts.")
          .Add(name_label),
      GetCounterFamily(*registry_, "unknown_verdicts_total", "Final verdicts that were unknown.")
          .Add(make_reason_labels(UnknownReason::kUnfamiliar))});  // A session has no other reason.
  auto& found_unknown = GetCounterFamily(*registry_, "found_unknown_total",
                                         "Objects found in sweeps that were unknown, by reason.");
  for (size_t i = 0; i < kUnknownReasonNames.size(); ++i) {
    const auto unknown_reason = static_cast<UnknownReason>(i);
    metrics->found_unknown[unknown_reason] = &found_unknown.Add(make_reason_labels(
        unknown_reason == UnknownReason::kNone ? UnknownReason::kUnspecified : unknown_reason));
  }
  auto& found = GetCounterFamily(*registry_, "found_total",
                                 "Objects found in sweeps that were not unknown, by class.");
  auto& verdicts = GetCounterFamily(*registry_, "verdicts_total",
                                    "Final verdicts that were not unknown, by class.");
  auto& tracks = GetCounterFamily(*registry_, "tracks_total", "New tracks, by their first class.");
  auto& events = GetCounterFamily(*registry_, "track_events_total",
                                  "Line crossings, and zone entries and exits.");
  for (const ObjectClass& object_class : model.classes) {
    const prometheus::Labels labels = {{"model", model.name}, {"class", object_class.label}};
    metrics->verdicts[object_class.label] = &verdicts.Add(labels);
    metrics->found[object_class.label] = &found.Add(labels);
    metrics->tracks[object_class.label] = &tracks.Add(labels);
    for (size_t type = 0; type < metrics->events.size(); ++type) {
      prometheus::Labels event_labels = labels;
      event_labels["event"] = TrackEvent::kTypeNames[type];
      metrics->events[type][object_class.label] = &events.Add(event_labels);
    }
  }
  return metrics;
}

ClientMetrics Metrics::RegisterClient(const std::string& name) {
  const prometheus::Labels name_label = {{"client", name}};
  return {
      &GetCounterFamily(*registry_, "client_requests_total",
                        "Requests, by the name of their token.")
           .Add(name_label),
      &GetCounterFamily(*registry_, "client_points_total", "Points, by the name of their token.")
           .Add(name_label)};
}

SweepMetrics Metrics::RegisterSweepSource(const std::string& client, const std::string& model,
                                          const std::string& method) {
  const prometheus::Labels labels = {{"client", client}, {"model", model}, {"method", method}};
  const auto add_counter = [&](const std::string& name, const std::string& help) -> auto& {
    return GetCounterFamily(*registry_, name, help).Add(labels);
  };
  return {add_counter("sweeps_total", "Sweeps that were searched for objects."),
          add_counter("sweep_objects_total", "Objects that were not unknown, summed over sweeps."),
          add_counter("blind_sweeps_total", "Sweeps in which a sensor had almost no returns."),
          add_counter("out_of_level_sweeps_total", "Sweeps in which a fixed sensor had tilted."),
          GetHistogramFamily(*registry_, "ground_tilt_degrees",
                             "The angle between the ground's normal and the sensor's z axis.")
              .Add(labels, Buckets{2, 5, 10, 20, 40})};
}

CaptureMetrics Metrics::RegisterCapture() {
  auto& family = GetCounterFamily(*registry_, "captured_objects_total",
                                  "Objects that --capture selected, by outcome.");
  return {family.Add({{"outcome", "written"}}), family.Add({{"outcome", "failed"}}),
          family.Add({{"outcome", "dropped"}})};
}

void Metrics::SetClients(const std::set<std::string>& names) {
  std::vector<prometheus::Labels> labels(names.size());
  std::ranges::transform(names, labels.begin(), [](const std::string& name) {
    return prometheus::Labels{{"client", name}};
  });
  ReplaceInfoSeries(GetGaugeFamily(*registry_, "client_info", "1 for each name in the token file."),
                    labels, client_infos_);
}

void Metrics::SetModels(std::span<const Model* const> served, size_t failure_count) {
  std::vector<prometheus::Labels> labels(served.size());
  std::ranges::transform(served, labels.begin(), [](const Model* model) {
    return prometheus::Labels{{"model", model->name},
                              {"version", model->version},
                              {"method", std::string(model->method_name())}};
  });
  ReplaceInfoSeries(
      GetGaugeFamily(*registry_, "model_info", "1 for each model version being served."), labels,
      model_infos_);
  GetGaugeFamily(*registry_, "unloadable_models", "Model files that could not be loaded.")
      .Add({})
      .Set(static_cast<double>(failure_count));
}

void Metrics::CountError(const absl::Status& status) {
  std::string label = GetReason(status);
  if (label.empty()) label = absl::StatusCodeToString(status.code());
  errors_.Add({{"reason", label}}).Increment();
}

MethodMetrics Metrics::RegisterMethod(const std::string& method) {
  const Buckets seconds = {1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 3};
  return {GetCounterFamily(*registry_, "requests_total", "Requests of streams, and other calls.")
              .Add({{"method", method}}),
          GetHistogramFamily(*registry_, "request_duration_seconds",
                             "Latency from a request's arrival to its reply.")
              .Add({{"method", method}}, seconds)};
}

}  // namespace anyview
