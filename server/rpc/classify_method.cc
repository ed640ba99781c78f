#include <atomic>

#include "anyview/v1/recognizer.pb.h"
#include "core/base/status_macros.h"
#include "core/recognize/session.h"
#include "server/rpc/methods.h"
#include "server/rpc/request_cost.h"

namespace anyview {
namespace {

// A task requeues itself after this long, so that one call cannot monopolize a worker.
constexpr std::chrono::milliseconds kClassifyTimeSlice(2);

// One Classify request, shared by its tasks. Releasing the last reference completes the request.
class ClassifyBatch : public std::enable_shared_from_this<ClassifyBatch> {
 public:
  ClassifyBatch(Call& call, const v1::ClassifyRequest& request, ServedModel served,
                Priority priority)
      : call_(call), request_(request), served_(std::move(served)), priority_(priority) {
    for (int i = 0; i < request.objects_size(); ++i) response_.add_results();
  }
  ClassifyBatch(const ClassifyBatch&) = delete;
  ClassifyBatch& operator=(const ClassifyBatch&) = delete;

  ~ClassifyBatch() {
    if (call_.IsCancelled()) {
      call_.Fail(MakeCancelledError());
    } else {
      call_.Reply(response_);
    }
  }

  void SubmitTimeSlice() {
    call_.Submit(priority_, [self = shared_from_this()] { self->RunTimeSlice(); });
  }

  void RunTimeSlice() {
    const Clock::time_point deadline = Clock::now() + kClassifyTimeSlice;
    do {
      const int index = next_index_++;
      if (index >= request_.objects_size() || call_.IsCancelled()) return;
      ClassifyObject(request_.objects(index), *response_.mutable_results(index));
    } while (Clock::now() < deadline);
    if (next_index_ < request_.objects_size()) SubmitTimeSlice();
  }

 private:
  void ClassifyObject(const v1::Points& points, v1::ClassifyResult& result) const {
    CountReceivedPoints(call_.account(), *served_.metrics, GetPointCount(points));
    const absl::StatusOr<PointCloud> cloud = FromMessage(points);
    const absl::StatusOr<Verdict> verdict =
        cloud.ok() ? Classify(served_.model, *cloud) : cloud.status();
    if (verdict.ok()) {
      served_.metrics->CountFinalVerdict(*verdict);
      if (const auto& capture = call_.state().capture)
        capture->OfferObject(call_.account().name, *cloud, *verdict);
      ToMessage(*verdict, *result.mutable_verdict());
    } else {
      call_.state().metrics.CountError(verdict.status());
      ToMessage(verdict.status(), *result.mutable_error());
    }
  }

  Call& call_;
  const v1::ClassifyRequest& request_;
  const ServedModel served_;
  const Priority priority_;
  v1::ClassifyResponse response_;
  std::atomic<int> next_index_ = 0;
};

// Returns an upper estimate of one result's size, as a message and serialized.
size_t EstimateResultBytes(const Model& model) {
  size_t bytes = 768 + 2 * model.name.size();
  for (const ObjectClass& object_class : model.classes)
    bytes += 128 + 2 * object_class.label.size();
  return bytes;
}

// On success, the batch completes the request.
absl::Status StartClassifyBatch(Call& call, const v1::ClassifyRequest& request) {
  ServerState& state = call.state();
  ASSIGN_OR_RETURN(const ServedModel served,
                   state.registry.Find(request.model(), request.model_version()));
  const size_t object_count = request.objects_size();
  const size_t task_count = std::min(object_count, state.interactive_workers.thread_count());
  size_t total_cloud_bytes = 0;
  size_t max_cloud_bytes = 0;
  size_t max_point_count = 0;
  for (const v1::Points& object : request.objects()) {
    total_cloud_bytes += EstimateCloudBytes(object);
    max_cloud_bytes = std::max(max_cloud_bytes, EstimateCloudBytes(object));
    max_point_count = std::max(max_point_count, GetPointCount(object));
  }
  RETURN_IF_ERROR(call.ReserveMemory(object_count * EstimateResultBytes(*served.model) +
                                     std::min(total_cloud_bytes, task_count * max_cloud_bytes)));
  const auto batch =
      std::make_shared<ClassifyBatch>(call, request, served, SelectPriority(max_point_count));
  if (object_count == 1 && ShouldRunInline(state, *served.model, max_point_count, true)) {
    batch->RunTimeSlice();
  } else {
    for (size_t i = 0; i < task_count; ++i) batch->SubmitTimeSlice();
  }
  return absl::OkStatus();
}

void HandleClassify(Call& call, const v1::ClassifyRequest& request) {
  if (const absl::Status status = StartClassifyBatch(call, request); !status.ok())
    call.Fail(status);
}

}  // namespace

void AddClassifyMethod(const Metrics& metrics, MethodTable& methods) {
  methods["/anyview.v1.Recognizer/Classify"] =
      BindFunction(HandleClassify, {.metrics = &metrics.classify()});
}

}  // namespace anyview
