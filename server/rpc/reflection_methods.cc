#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <grpcpp/support/status_code_enum.h>

#include <set>

#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "server/rpc/methods.h"

namespace anyview {
namespace {

using google::protobuf::FileDescriptor;
using grpc::reflection::v1alpha::ServerReflectionRequest;
using grpc::reflection::v1alpha::ServerReflectionResponse;

// Appends `file` and then its transitive imports, each once.
void AppendFileWithImports(const FileDescriptor& file, std::set<const FileDescriptor*>& visited,
                           ServerReflectionResponse& response) {
  if (!visited.insert(&file).second) return;
  google::protobuf::FileDescriptorProto proto;
  file.CopyTo(&proto);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i)
    AppendFileWithImports(*file.dependency(i), visited, response);
}

// Returns false if the request names nothing that exists. The schemas have no extensions.
bool FillReflectionResponse(const ServerReflectionRequest& request,
                            ServerReflectionResponse& response) {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  const FileDescriptor* file = nullptr;
  switch (request.message_request_case()) {
    case ServerReflectionRequest::kListServices:
      for (const char* name : {"anyview.v1.Models", "anyview.v1.Recognizer",
                               "grpc.health.v1.Health", "grpc.reflection.v1alpha.ServerReflection"})
        response.mutable_list_services_response()->add_service()->set_name(name);
      return true;
    case ServerReflectionRequest::kAllExtensionNumbersOfType:
      response.mutable_all_extension_numbers_response()->set_base_type_name(
          request.all_extension_numbers_of_type());
      return pool.FindMessageTypeByName(request.all_extension_numbers_of_type()) != nullptr;
    case ServerReflectionRequest::kFileByFilename:
      file = pool.FindFileByName(request.file_by_filename());
      break;
    case ServerReflectionRequest::kFileContainingSymbol:
      file = pool.FindFileContainingSymbol(request.file_containing_symbol());
      break;
    default:
      break;
  }
  std::set<const FileDescriptor*> visited;
  if (file != nullptr) AppendFileWithImports(*file, visited, response);
  return file != nullptr;
}

void HandleReflection(Call& call, const ServerReflectionRequest& request) {
  ServerReflectionResponse response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  if (!FillReflectionResponse(request, response)) {
    response.mutable_error_response()->set_error_code(grpc::StatusCode::NOT_FOUND);
    response.mutable_error_response()->set_error_message("no such file, symbol or extension");
  }
  call.Reply(response);
}

}  // namespace

void AddReflectionMethods(MethodTable& methods) {
  // The two versions have the same wire format.
  for (const char* version : {"v1", "v1alpha"}) {
    methods[fmt::format("/grpc.reflection.{}.ServerReflection/ServerReflectionInfo", version)] =
        BindFunction(HandleReflection,
                     {.type = CallType::kBidiStream, .max_request_bytes = kMaxControlRequestBytes});
  }
}

}  // namespace anyview
