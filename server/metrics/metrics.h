#pragma once

#include <absl/status/status.h>
#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/recognize/model.h"
#include "core/recognize/verdict.h"
#include "core/track/track.h"

namespace prometheus {
class Registry;
}  // namespace prometheus

// Label values come from the server's configuration and files, never from a request.
namespace anyview {

// One model's series, resolved at load time so that counting takes no lock.
struct ModelMetrics {
  prometheus::Counter& points;
  prometheus::Counter& dropped_points;
  prometheus::Counter& unknown_verdicts;
  std::map<std::string, prometheus::Counter*> verdicts;

  std::map<UnknownReason, prometheus::Counter*> found_unknown;
  std::map<std::string, prometheus::Counter*> found;

  std::map<std::string, prometheus::Counter*> tracks;
  std::array<std::map<std::string, prometheus::Counter*>, TrackEvent::kTypeNames.size()> events;

  void CountFinalVerdict(const Verdict& verdict) const;
  // Counted separately from final verdicts, because most objects in a sweep are unknown.
  void CountFoundObject(const Verdict& verdict) const;
  void CountNewTrack(const Track& track) const;
  void CountEvent(const TrackEvent& event) const;
};

// The condition of the sensors of one client, for one model and method.
struct SweepMetrics {
  prometheus::Counter& sweeps;
  prometheus::Counter& classified_objects;
  prometheus::Counter& blind_sweeps;
  prometheus::Counter& out_of_level_sweeps;
  prometheus::Histogram& ground_tilt;
};

struct ClientMetrics {
  prometheus::Counter* requests;
  prometheus::Counter* points;
};

// The outcomes of the objects that --capture selected.
struct CaptureMetrics {
  prometheus::Counter& written;
  prometheus::Counter& failed;
  prometheus::Counter& dropped;
};

struct MethodMetrics {
  prometheus::Counter& requests;
  prometheus::Histogram& seconds;

  void CountRequest(std::chrono::duration<double> latency) const;
};

// The server's Prometheus registry. Thread-safe unless noted.
class Metrics {
 public:
  Metrics();

  // Returns all series in the Prometheus text format.
  std::string Serialize() const;

  std::shared_ptr<const ModelMetrics> RegisterModel(const Model& model);
  ClientMetrics RegisterClient(const std::string& name);
  // `client` is a token's name. Registering again returns the same series.
  SweepMetrics RegisterSweepSource(const std::string& client, const std::string& model,
                                   const std::string& method);
  CaptureMetrics RegisterCapture();

  // Each of these two must be called from one thread at a time.
  void SetClients(const std::set<std::string>& names);
  void SetModels(std::span<const Model* const> served, size_t failure_count);

  // Labels the error with its reason, or with the name of its code if it has no reason.
  void CountError(const absl::Status& status);

  const MethodMetrics& recognize() const { return recognize_; }
  const MethodMetrics& classify() const { return classify_; }
  const MethodMetrics& find_objects() const { return find_objects_; }
  const MethodMetrics& track() const { return track_; }
  prometheus::Gauge& ready() { return ready_; }
  prometheus::Gauge& bad_credentials() { return bad_credentials_; }
  prometheus::Gauge& memory() { return memory_; }
  prometheus::Gauge& memory_limit() { return memory_limit_; }
  prometheus::Gauge& open_streams() { return open_streams_; }
  prometheus::Gauge& open_sessions() { return open_sessions_; }
  prometheus::Gauge& open_sites() { return open_sites_; }
  prometheus::Gauge& open_tracks() { return open_tracks_; }
  prometheus::Histogram& track_lag() { return track_lag_; }
  prometheus::Counter& abandoned_sessions() { return abandoned_sessions_; }

 private:
  MethodMetrics RegisterMethod(const std::string& method);

  std::shared_ptr<prometheus::Registry> registry_;
  MethodMetrics recognize_;
  MethodMetrics classify_;
  MethodMetrics find_objects_;
  MethodMetrics track_;
  prometheus::Gauge& ready_;
  prometheus::Gauge& bad_credentials_;
  prometheus::Gauge& memory_;
  prometheus::Gauge& memory_limit_;
  prometheus::Gauge& open_streams_;
  prometheus::Gauge& open_sessions_;
  prometheus::Gauge& open_sites_;
  prometheus::Gauge& open_tracks_;
  prometheus::Histogram& track_lag_;
  prometheus::Counter& abandoned_sessions_;
  prometheus::Family<prometheus::Counter>& errors_;
  std::set<prometheus::Gauge*> model_infos_;
  std::set<prometheus::Gauge*> client_infos_;
};

}  // namespace anyview
