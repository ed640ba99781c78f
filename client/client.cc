#include "client/client.h"

#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <optional>
#include <set>

#include "anyview/v1/models.grpc.pb.h"
#include "anyview/v1/recognizer.grpc.pb.h"
#include "client/internal/channel.h"
#include "client/recognition_stream.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "wire/conversions.h"
#include "wire/scene_conversions.h"

namespace anyview {
namespace {

constexpr size_t kMaxBatchSize = 1024;
constexpr int kMaxRetryCount = 3;

}  // namespace

struct Client::State {
  // `method` is a member function of Service::Stub.
  template <typename Service, typename Method, typename Request, typename Response>
  absl::Status CallWithRetries(Method method, const Request& request, Response& response) {
    const absl::Time deadline = absl::Now() + absl::FromChrono(timeout);
    for (int retry_count = 0;; ++retry_count) {
      ASSIGN_OR_RETURN(const Channel channel, GetChannel());
      grpc::ClientContext context;
      channel.AddAuthorization(context);
      context.set_deadline(absl::ToChronoTime(deadline));
      const grpc::Status call_status =
          std::invoke(method, Service::NewStub(channel.grpc), &context, request, &response);
      if (call_status.ok()) return absl::OkStatus();
      absl::Status status = channel.ConvertStatus(call_status);
      // A new channel also rereads the token file.
      if (IsRetryable(status) || absl::IsUnauthenticated(status)) DiscardChannel(channel);
      if (!IsRetryable(status) || retry_count == kMaxRetryCount) return status;
      absl::SleepFor(std::min(absl::Milliseconds(50 << (2 * retry_count)), deadline - absl::Now()));
    }
  }

  absl::StatusOr<Channel> GetChannel() {
    const absl::MutexLock lock(&mutex);
    if (!cached_channel) {
      ASSIGN_OR_RETURN(cached_channel, Channel::Open(address, credentials));
    }
    return *cached_channel;
  }

  // Does nothing if another thread has already replaced `channel`.
  void DiscardChannel(const Channel& channel) {
    const absl::MutexLock lock(&mutex);
    if (cached_channel && cached_channel->grpc == channel.grpc) cached_channel.reset();
  }

  // Intensity is omitted until a model returns MISSING_INTENSITY, which saves a DescribeModel call.
  bool NeedsIntensity(const std::string& model) {
    const absl::MutexLock lock(&mutex);
    return intensity_models.contains(model);
  }

  void SetNeedsIntensity(const std::string& model) {
    const absl::MutexLock lock(&mutex);
    intensity_models.insert(model);
  }

  const std::string address;
  const Credentials credentials;
  const std::chrono::milliseconds timeout;
  absl::Mutex mutex;
  std::optional<Channel> cached_channel ABSL_GUARDED_BY(mutex);
  std::set<std::string> intensity_models ABSL_GUARDED_BY(mutex);
};

Client::Client(std::string address, std::chrono::milliseconds timeout)
    : Client(std::move(address), {}, timeout) {}

Client::Client(std::string address, Credentials credentials, std::chrono::milliseconds timeout)
    : state_(new State{std::move(address), std::move(credentials), timeout}) {}

absl::StatusOr<std::vector<absl::StatusOr<Verdict>>> Client::Classify(
    const ModelChoice& model, std::span<const PointCloud> objects) const {
  std::vector<absl::StatusOr<Verdict>> results;
  while (results.size() < objects.size()) {
    const std::span<const PointCloud> remaining = objects.subspan(results.size());
    size_t count = 0;
    for (size_t point_count = 0; count < std::min(remaining.size(), kMaxBatchSize); ++count) {
      point_count += remaining[count].size();
      if (point_count > kMaxPointsPerCall || !Validate(remaining[count]).ok()) break;
    }
    if (count == 0) {
      absl::StatusOr<Verdict>& result = results.emplace_back();
      RecognitionStream(
          state_->address, model,
          [&](const std::string&, const absl::StatusOr<Verdict>& verdict) { result = verdict; },
          {.credentials = state_->credentials, .timeout = state_->timeout})
          .Send("object", remaining.front(), {.last = true});
    } else {
      RETURN_IF_ERROR(ClassifyBatch(model, remaining.first(count), results));
    }
  }
  return results;
}

absl::Status Client::ClassifyBatch(const ModelChoice& model, std::span<const PointCloud> objects,
                                   std::vector<absl::StatusOr<Verdict>>& results) const {
  const bool with_intensity = state_->NeedsIntensity(model.name);
  v1::ClassifyRequest request;
  request.set_model(model.name);
  request.set_model_version(model.version);
  for (const PointCloud& object : objects)
    ToMessage(object, *request.add_objects(), with_intensity);
  v1::ClassifyResponse response;
  RETURN_IF_ERROR(
      state_->CallWithRetries<v1::Recognizer>(&v1::Recognizer::Stub::Classify, request, response));
  if (response.results_size() != request.objects_size())
    return absl::InternalError(fmt::format("the server returned {} results for {} objects",
                                           response.results_size(), request.objects_size()));
  const auto is_missing_intensity = [](const v1::ClassifyResult& result) {
    return result.error().reason() == reason::kMissingIntensity.name;
  };
  if (!with_intensity && std::ranges::any_of(response.results(), is_missing_intensity)) {
    state_->SetNeedsIntensity(model.name);
    return ClassifyBatch(model, objects, results);
  }
  for (const v1::ClassifyResult& result : response.results()) {
    results.push_back(result.has_verdict() ? FromMessage(result.verdict())
                                           : FromMessage(result.error()));
  }
  return absl::OkStatus();
}

absl::StatusOr<Findings> Client::FindObjects(const ModelChoice& model, const PointCloud& sweep,
                                             const Search& search,
                                             const PointCloud& background) const {
  RETURN_IF_ERROR(Validate(sweep));
  const bool with_intensity = state_->NeedsIntensity(model.name);
  v1::FindObjectsRequest request;
  request.set_model(model.name);
  request.set_model_version(model.version);
  ToMessage(sweep, *request.mutable_sweep(), with_intensity);
  ToMessage(background, *request.mutable_background(), false);
  ToMessage(search, request);
  v1::FindObjectsResponse response;
  const absl::Status status = state_->CallWithRetries<v1::Recognizer>(
      &v1::Recognizer::Stub::FindObjects, request, response);
  if (!with_intensity && HasReason(status, reason::kMissingIntensity)) {
    state_->SetNeedsIntensity(model.name);
    return FindObjects(model, sweep, search, background);
  }
  return status.ok() ? FromMessage(response) : status;
}

absl::StatusOr<v1::ListModelsResponse> Client::ListModels() const {
  v1::ListModelsResponse response;
  RETURN_IF_ERROR(state_->CallWithRetries<v1::Models>(&v1::Models::Stub::ListModels,
                                                      v1::ListModelsRequest(), response));
  return response;
}

absl::StatusOr<v1::ModelInfo> Client::DescribeModel(const std::string& name) const {
  v1::DescribeModelRequest request;
  request.set_name(name);
  v1::DescribeModelResponse response;
  RETURN_IF_ERROR(
      state_->CallWithRetries<v1::Models>(&v1::Models::Stub::DescribeModel, request, response));
  return response.model();
}

}  // namespace anyview
