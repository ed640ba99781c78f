#include "server/rpc/methods.h"
#include "wire/conversions.h"

namespace anyview {
namespace {

void HandleListModels(Call& call, const v1::ListModelsRequest& /*request*/) {
  const auto snapshot = call.state().registry.GetSnapshot();
  v1::ListModelsResponse response;
  for (const auto& [name, served] : snapshot->models)
    ToMessage(*served.model, *response.add_models());
  for (const auto& [name, message] : snapshot->failures) {
    v1::LoadFailure& failure = *response.add_failures();
    failure.set_name(name);
    failure.set_message(message);
  }
  call.Reply(response);
}

void HandleDescribeModel(Call& call, const v1::DescribeModelRequest& request) {
  const absl::StatusOr<ServedModel> served = call.state().registry.Find(request.name());
  if (!served.ok()) {
    call.Fail(served.status());
    return;
  }
  v1::DescribeModelResponse response;
  ToMessage(*served->model, *response.mutable_model());
  call.Reply(response);
}

}  // namespace

void AddModelsMethods(MethodTable& methods) {
  const RpcMethod method{.access = Access::kAuthenticated,
                         .max_request_bytes = kMaxControlRequestBytes};
  methods["/anyview.v1.Models/ListModels"] = BindFunction(HandleListModels, method);
  methods["/anyview.v1.Models/DescribeModel"] = BindFunction(HandleDescribeModel, method);
}

}  // namespace anyview
