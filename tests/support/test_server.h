#pragma once

#include <grpcpp/create_channel.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <memory>

#include "anyview/v1/models.grpc.pb.h"
#include "core/io/files.h"
#include "core/io/model/model_file.h"
#include "core/recognize/session.h"
#include "server/server.h"
#include "tests/support/samples.h"

namespace anyview {

// A real server on loopback, with the models "street" and "templates" and a truncated "broken".
class ServerTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string bytes = EncodeModel(*SampleModel());
    ASSERT_TRUE(WriteFile(model_directory_ / "street.anyview", bytes).ok());
    ASSERT_TRUE(WriteFile(model_directory_ / "broken.anyview", bytes.substr(0, 1000)).ok());
    ASSERT_TRUE(WriteFile(model_directory_ / "templates.anyview",
                          EncodeModel(*SampleModel(kSeparationMethodName)))
                    .ok());
    RestartServer();
  }

  // The server runs in this process, so a crash fails the test. So does an unresponsive server.
  void TearDown() override {
    if (server_) ExpectServerResponds();
    server_.reset();
    std::filesystem::remove_all(model_directory_);
  }

  // Starts a server with `options`, on the previous server's address if there was one.
  void RestartServer(ServerOptions options = {}) {
    server_.reset();
    options.models = model_directory_;
    options.listen = address_;
    options.poll_seconds = 0.02;
    server_ = Server::Start(options).value();
    address_ = server_->address();
  }

  void ExpectServerResponds() const {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    v1::ListModelsResponse response;
    const grpc::Status status =
        v1::Models::NewStub(
            grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments))
            ->ListModels(&context, {}, &response);
    EXPECT_TRUE(status.ok() || status.error_code() == grpc::StatusCode::UNAUTHENTICATED)
        << status.error_message();
  }

  Verdict ClassifyInProcess(const PointCloud& cloud, const std::string& model = "street") const {
    return Classify(LoadModel(model_directory_ / (model + ".anyview")).value(), cloud).value();
  }

  std::filesystem::path model_directory_ =
      std::filesystem::path(::testing::TempDir()) / ("anyview-test-" + std::to_string(getpid()));
  std::unique_ptr<Server> server_;
  std::string address_ = "127.0.0.1:0";
};

}  // namespace anyview
