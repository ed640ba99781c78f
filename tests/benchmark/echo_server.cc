// The gRPC baseline: parses the same requests as anyview-server, and echoes their identifiers.
// Prints its loopback address, and serves until it is killed.

#include <grpcpp/grpcpp.h>

#include <iostream>

#include "anyview/v1/models.grpc.pb.h"
#include "anyview/v1/recognizer.grpc.pb.h"
#include "server/process.h"

namespace anyview {
namespace {

class EchoReactor final
    : public grpc::ServerBidiReactor<v1::RecognizeRequest, v1::RecognizeResponse> {
 public:
  EchoReactor() { StartRead(&request_); }

  void OnReadDone(bool ok) override {
    if (!ok) {
      Finish(grpc::Status::OK);
      return;
    }
    response_.set_session_id(request_.session_id());
    response_.set_sequence(request_.sequence());
    StartWrite(&response_);
  }
  void OnWriteDone(bool /*ok*/) override { StartRead(&request_); }
  void OnDone() override { delete this; }

 private:
  v1::RecognizeRequest request_;
  v1::RecognizeResponse response_;
};

grpc::ServerUnaryReactor* FinishUnaryCall(grpc::CallbackServerContext* context) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(grpc::Status::OK);
  return reactor;
}

class Recognizer final : public v1::Recognizer::CallbackService {
 public:
  EchoReactor* Recognize(grpc::CallbackServerContext* /*context*/) override {
    return new EchoReactor;
  }
  grpc::ServerUnaryReactor* Classify(grpc::CallbackServerContext* context,
                                     const v1::ClassifyRequest* /*request*/,
                                     v1::ClassifyResponse* /*response*/) override {
    return FinishUnaryCall(context);
  }
};

class Models final : public v1::Models::CallbackService {
 public:
  grpc::ServerUnaryReactor* DescribeModel(grpc::CallbackServerContext* context,
                                          const v1::DescribeModelRequest* /*request*/,
                                          v1::DescribeModelResponse* /*response*/) override {
    return FinishUnaryCall(context);
  }
};

}  // namespace
}  // namespace anyview

int main() {
  anyview::PrepareForManyConnections();
  anyview::Recognizer recognizer;
  anyview::Models models;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .SetMaxReceiveMessageSize(64 << 20)
                          .RegisterService(&recognizer)
                          .RegisterService(&models)
                          .BuildAndStart();
  std::cout << "127.0.0.1:" << port << '\n' << std::flush;
  server->Wait();
}
