#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "anyview/v1/models.pb.h"
#include "client/credentials.h"
#include "client/model_choice.h"
#include "core/cloud/point_cloud.h"
#include "core/detect/background.h"
#include "core/recognize/find.h"
#include "core/recognize/verdict.h"

namespace anyview {

// The unary calls of a server; see RecognitionStream for the stream. After a retryable error, a
// call is retried on up to three new connections, within about a second. Intensity is sent only to
// a model that needs it. Thread-safe.
class Client {
 public:
  // `address` is HOST:PORT. The connection is made by the first call. `timeout` limits each call
  // with its retries, and each streamed object.
  explicit Client(std::string address,
                  std::chrono::milliseconds timeout = std::chrono::seconds(60));
  Client(std::string address, Credentials credentials,
         std::chrono::milliseconds timeout = std::chrono::seconds(60));

  // Returns one result per object. A large batch is split over several calls, and an object of
  // over 2^20 points is streamed.
  absl::StatusOr<std::vector<absl::StatusOr<Verdict>>> Classify(
      const ModelChoice& model, std::span<const PointCloud> objects) const;

  // Detects and classifies the objects in a sweep. `background` comes from LearnBackground.
  absl::StatusOr<Findings> FindObjects(const ModelChoice& model, const PointCloud& sweep,
                                       const Search& search = {},
                                       const PointCloud& background = {}) const;

  absl::StatusOr<v1::ListModelsResponse> ListModels() const;
  absl::StatusOr<v1::ModelInfo> DescribeModel(const std::string& name) const;

 private:
  struct State;

  absl::Status ClassifyBatch(const ModelChoice& model, std::span<const PointCloud> objects,
                             std::vector<absl::StatusOr<Verdict>>& results) const;

  std::shared_ptr<State> state_;
};

}  // namespace anyview
