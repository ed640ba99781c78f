#include "client/cli/track_runner.h"

#include <absl/synchronization/mutex.h>

#include <deque>
#include <utility>

#include "client/cli/verdicts.h"
#include "client/client.h"
#include "client/track_stream.h"
#include "core/base/status_macros.h"
#include "core/track/tracker.h"

namespace anyview::cli {
namespace {

class LocalTrackRunner final : public TrackRunner {
 public:
  explicit LocalTrackRunner(Tracker tracker) : tracker_(std::move(tracker)) {}

  absl::Status Run(TrackInputs& inputs, const Handler& handler) override {
    while (true) {
      ASSIGN_OR_RETURN(const std::optional<InputSweep> input, inputs.ReadNext());
      if (!input) return absl::OkStatus();
      handler(*input, tracker_.Update(input->sweep));
    }
  }

  std::string GetModelName() const override { return tracker_.model().name; }

  std::vector<std::string> ListClassLabels() const override {
    std::vector<std::string> labels;
    labels.reserve(tracker_.model().classes.size());
    for (const ObjectClass& entry : tracker_.model().classes) labels.push_back(entry.label);
    return labels;
  }

 private:
  Tracker tracker_;
};

class RemoteTrackRunner final : public TrackRunner {
 public:
  RemoteTrackRunner(const TrackArguments& arguments, const Site& site, v1::ModelInfo model)
      : model_(std::move(model)),
        stream_(arguments.server.address, arguments.model, site,
                [this](const TrackReply& reply) {
                  const absl::MutexLock lock(&mutex_);
                  replies_.push_back(reply);
                },
                {.credentials = arguments.server.credentials,
                 .lossless = true,
                 .compact = arguments.compact}) {}

  absl::Status Run(TrackInputs& inputs, const Handler& handler) override {
    absl::Status status = SendAll(inputs, handler);
    status.Update(stream_.Close());
    DeliverReplies(handler);
    return status;
  }

  std::string GetModelName() const override { return model_.name(); }

  std::vector<std::string> ListClassLabels() const override {
    std::vector<std::string> labels;
    labels.reserve(model_.classes_size());
    for (const v1::ClassInfo& entry : model_.classes()) labels.push_back(entry.label());
    return labels;
  }

 private:
  absl::Status SendAll(TrackInputs& inputs, const Handler& handler) {
    while (true) {
      ASSIGN_OR_RETURN(std::optional<InputSweep> input, inputs.ReadNext());
      if (!input) return absl::OkStatus();
      RETURN_IF_ERROR(stream_.Send(pending_.emplace_back(*std::move(input)).sweep));
      DeliverReplies(handler);
    }
  }

  void DeliverReplies(const Handler& handler) {
    std::vector<TrackReply> replies;
    {
      const absl::MutexLock lock(&mutex_);
      replies.swap(replies_);
    }
    for (const TrackReply& reply : replies) {
      handler(pending_.front(), reply.update);
      pending_.pop_front();
    }
  }

  v1::ModelInfo model_;
  std::deque<InputSweep> pending_;  // Bounded by the stream's flow control.
  absl::Mutex mutex_;
  std::vector<TrackReply> replies_ ABSL_GUARDED_BY(mutex_);
  TrackStream stream_;  // Declared last, since its thread uses mutex_ and replies_.
};

}  // namespace

absl::StatusOr<std::unique_ptr<TrackRunner>> TrackRunner::Create(const TrackArguments& arguments,
                                                                 const Site& site) {
  if (arguments.server.address.empty()) {
    ASSIGN_OR_RETURN(std::shared_ptr<const Model> model, LoadSelectedModel(arguments.model));
    ASSIGN_OR_RETURN(Tracker tracker, Tracker::Create(std::move(model), site));
    return std::make_unique<LocalTrackRunner>(std::move(tracker));
  }
  const Client client(arguments.server.address, arguments.server.credentials);
  ASSIGN_OR_RETURN(v1::ModelInfo model, client.DescribeModel(arguments.model.name));
  return std::make_unique<RemoteTrackRunner>(arguments, site, std::move(model));
}

}  // namespace anyview::cli
