#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/model_report.h"
#include "client/cli/verdicts.h"
#include "client/client.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "core/io/model/model_file.h"

namespace anyview::cli {
namespace {

absl::Status ReportServerModels(const ModelsArguments& arguments) {
  const Client client(arguments.server.address, arguments.server.credentials);
  for (const std::string& name : arguments.models) {
    const absl::StatusOr<v1::ModelInfo> model = client.DescribeModel(name);
    if (model.ok()) {
      ReportModel(*model, arguments.json);
    } else {
      ReportError(model.status());
    }
  }
  if (!arguments.models.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::ListModelsResponse response, client.ListModels());
  for (const v1::ModelInfo& model : response.models()) ReportModel(model, arguments.json);
  for (const v1::LoadFailure& failure : response.failures()) {
    PrintDiagnostic(fmt::format("anyview: the server could not load {}: {}", failure.name(),
                                failure.message()));
  }
  if (response.models().empty()) PrintDiagnostic("anyview: the server has no models");
  return absl::OkStatus();
}

bool IsModelFile(const std::filesystem::path& path) { return path.extension() == kModelExtension; }

}  // namespace

absl::Status RunModels(const ModelsArguments& arguments) {
  if (!arguments.server.address.empty()) return ReportServerModels(arguments);
  if (arguments.models.empty())
    return InvalidArgumentError("expected model files, a directory of them, road or --server");
  for (const std::string& path : arguments.models) {
    for (const std::filesystem::path& file : ListFiles(path, IsModelFile)) {
      if (const auto model = LoadSelectedModel({file}); model.ok()) {
        ReportModel(**model, arguments.json);
      } else {
        ReportError(model.status());
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace anyview::cli
