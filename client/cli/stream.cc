#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/verdicts.h"
#include "client/client.h"
#include "client/recognition_stream.h"
#include "core/base/status_macros.h"

namespace anyview::cli {

absl::Status RunStream(const StreamArguments& arguments) {
  // With this call first, a wrong address or model name gives one error instead of one per file.
  ASSIGN_OR_RETURN(const v1::ModelInfo model,
                   Client(arguments.server.address, arguments.server.credentials)
                       .DescribeModel(arguments.model.name));
  RecognitionStream stream(arguments.server.address, arguments.model,
                           [&](const std::string& file, const absl::StatusOr<Verdict>& verdict) {
                             ReportVerdict(file, verdict, arguments.json);
                           },
                           {arguments.server.credentials});
  for (const std::string& file : arguments.files) {
    absl::StatusOr<PointCloud> cloud =
        ReadPoints(file, arguments.read_options, model.whole_shapes(), arguments.strip_ground);
    if (!cloud.ok()) {
      ReportError(file, cloud.status());
      continue;
    }
    if (!model.needs_intensity()) cloud->intensity.clear();
    const std::string& session_id = arguments.as_views ? arguments.files.front() : file;
    const size_t chunk_count =
        arguments.chunk_count > 0 ? arguments.chunk_count
                                  : std::max<size_t>(1, (cloud->size() + arguments.chunk_size - 1) /
                                                            arguments.chunk_size);
    const auto get_first_row = [&](size_t i) {
      return arguments.chunk_count > 0 ? i * cloud->size() / chunk_count : i * arguments.chunk_size;
    };
    for (size_t i = 0; i < chunk_count; ++i) {
      const bool is_last_chunk = i + 1 == chunk_count;
      stream.Send(session_id,
                  SliceRows(*cloud, get_first_row(i), get_first_row(i + 1) - get_first_row(i)),
                  {.end_view = is_last_chunk, .last = is_last_chunk && !arguments.as_views});
    }
  }
  if (arguments.as_views) stream.Send(arguments.files.front(), {}, {.last = true});
  return absl::OkStatus();
}

}  // namespace anyview::cli
