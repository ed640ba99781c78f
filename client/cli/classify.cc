#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/verdicts.h"
#include "client/client.h"
#include "core/base/status_macros.h"
#include "core/recognize/session.h"

namespace anyview::cli {
namespace {

using BatchVerdicts = std::vector<absl::StatusOr<Verdict>>;

// Files are processed in batches, which bounds memory and keeps the output in order.
constexpr size_t kMaxBatchFileCount = 128;
constexpr uintmax_t kMaxBatchBytes = 256 << 20;

size_t ComputeBatchSize(std::span<const std::string> files) {
  size_t count = 0;
  for (uintmax_t bytes = 0;
       count < std::min(files.size(), kMaxBatchFileCount) && bytes < kMaxBatchBytes; ++count) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(files[count], error);
    bytes += error ? 0 : size;
  }
  return count;
}

absl::Status ClassifyInBatches(
    const ClassifyArguments& arguments,
    const std::function<absl::StatusOr<BatchVerdicts>(std::span<const std::string>)>&
        classify_batch) {
  for (std::span<const std::string> remaining_files = arguments.files; !remaining_files.empty();) {
    const std::span<const std::string> batch =
        remaining_files.first(ComputeBatchSize(remaining_files));
    ASSIGN_OR_RETURN(const BatchVerdicts results, classify_batch(batch));
    for (size_t i = 0; i < batch.size(); ++i) ReportVerdict(batch[i], results[i], arguments.json);
    remaining_files = remaining_files.subspan(batch.size());
  }
  return absl::OkStatus();
}

absl::Status ClassifyInProcess(const ClassifyArguments& arguments) {
  ASSIGN_OR_RETURN(const auto model, LoadSelectedModel(arguments.model));
  return ClassifyInBatches(arguments, [&](std::span<const std::string> files) {
    BatchVerdicts results(files.size());
    Execution{arguments.threads}.ForEach("", files.size(), [&](size_t i) {
      const absl::StatusOr<PointCloud> cloud =
          ReadPoints(files[i], arguments.read_options, model->traits().needs_complete_surface,
                     arguments.strip_ground);
      results[i] = cloud.ok() ? Classify(model, *cloud) : cloud.status();
    });
    return results;
  });
}

absl::Status ClassifyOnServer(const ClassifyArguments& arguments) {
  const Client client(arguments.server.address, arguments.server.credentials);
  ASSIGN_OR_RETURN(const v1::ModelInfo model, client.DescribeModel(arguments.model.name));
  return ClassifyInBatches(
      arguments, [&](std::span<const std::string> files) -> absl::StatusOr<BatchVerdicts> {
        std::vector<absl::StatusOr<PointCloud>> clouds(files.size());
        Execution{arguments.threads}.ForEach("", files.size(), [&](size_t i) {
          clouds[i] = ReadPoints(files[i], arguments.read_options, model.whole_shapes(),
                                 arguments.strip_ground);
        });
        std::vector<PointCloud> readable_clouds;
        for (auto& cloud : clouds) {
          if (cloud.ok()) readable_clouds.push_back(std::move(*cloud));
        }
        ASSIGN_OR_RETURN(const BatchVerdicts verdicts,
                         client.Classify(arguments.model, readable_clouds));
        BatchVerdicts results;
        auto next_verdict = verdicts.begin();
        for (const auto& cloud : clouds)
          results.push_back(cloud.ok() ? *next_verdict++ : cloud.status());
        return results;
      });
}

}  // namespace

absl::Status RunClassify(const ClassifyArguments& arguments) {
  return arguments.server.address.empty() ? ClassifyInProcess(arguments)
                                          : ClassifyOnServer(arguments);
}

}  // namespace anyview::cli
