#include "core/base/status_macros.h"
#include "core/detect/find_objects.h"
#include "server/rpc/methods.h"
#include "server/rpc/request_cost.h"
#include "wire/scene_conversions.h"

namespace anyview {
namespace {

// Whether under 50 returns are over 1 m from the sensor, as when it is covered.
bool IsBlindSweep(const PointCloud& sweep) {
  constexpr size_t kMinReturnCount = 50;
  size_t return_count = 0;
  for (const Vec3& point : sweep.points) {
    if (IsReturn(point) && Length(point + sweep.origin) > 1 && ++return_count == kMinReturnCount)
      return false;
  }
  return true;
}

absl::StatusOr<v1::FindObjectsResponse> FindObjectsInRequest(
    const Call& call, const ServedModel& served, const v1::FindObjectsRequest& request) {
  if (call.IsCancelled()) return MakeCancelledError();
  CountReceivedPoints(call.account(), *served.metrics, GetPointCount(request.sweep()));
  ASSIGN_OR_RETURN(const PointCloud sweep, FromMessage(request.sweep()));
  const SweepMetrics sweep_metrics = call.state().metrics.RegisterSweepSource(
      call.account().name, served.model->name, "FindObjects");
  sweep_metrics.sweeps.Increment();
  if (IsBlindSweep(sweep)) sweep_metrics.blind_sweeps.Increment();
  const absl::StatusOr<PointCloud> background = FromMessage(request.background());
  RETURN_IF_ERROR(AnnotateStatus("the background",
                                 background.ok() ? Validate(*background) : background.status()));
  ASSIGN_OR_RETURN(const Findings findings,
                   FindObjects(served.model, sweep, ExtractSearch(request), Background(*background),
                               [&] { return call.IsCancelled(); }));
  for (const Verdict& verdict : findings.verdicts) served.metrics->CountFoundObject(verdict);
  sweep_metrics.classified_objects.Increment(
      static_cast<double>(std::ranges::count(findings.verdicts, false, &Verdict::unknown)));
  if (findings.scene.ground) sweep_metrics.ground_tilt.Observe(findings.scene.ground->tilt);
  if (const auto& capture = call.state().capture)
    capture->OfferFindings(call.account().name, sweep, findings);
  v1::FindObjectsResponse response;
  ToMessage(findings, response);
  return response;
}

// On success, the submitted task completes the request.
absl::Status SubmitFindObjects(Call& call, const v1::FindObjectsRequest& request) {
  ASSIGN_OR_RETURN(const ServedModel served,
                   call.state().registry.Find(request.model(), request.model_version()));
  RETURN_IF_ERROR(
      call.ReserveMemory(kSweepMemoryFactor * (EstimateCloudBytes(request.sweep()) +
                                               EstimateCloudBytes(request.background()))));
  call.Submit(Priority::kBulk, [&call, &request, served] {
    const absl::StatusOr<v1::FindObjectsResponse> response =
        FindObjectsInRequest(call, served, request);
    if (response.ok()) {
      call.Reply(*response);
    } else {
      call.Fail(response.status());
    }
  });
  return absl::OkStatus();
}

void HandleFindObjects(Call& call, const v1::FindObjectsRequest& request) {
  if (const absl::Status status = SubmitFindObjects(call, request); !status.ok()) call.Fail(status);
}

}  // namespace

void AddFindObjectsMethod(const Metrics& metrics, MethodTable& methods) {
  methods["/anyview.v1.Recognizer/FindObjects"] =
      BindFunction(HandleFindObjects, {.metrics = &metrics.find_objects()});
}

}  // namespace anyview
