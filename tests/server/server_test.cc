#include "server/server.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "tests/server/component_fixture.h"

namespace anyview {
namespace {

using ServerStartTest = ServerComponentTest;

TEST_F(ServerStartTest, ErrorNamesInvalidOption) {
  const auto running = Server::Start({.models = directory_, .listen = "127.0.0.1:0"}).value();
  const std::vector<std::pair<ServerOptions, std::string>> cases = {
      {{.listen = running->address()}, "cannot listen on " + running->address()},
      {{.metrics_listen = running->address()}, "cannot serve metrics on " + running->address()},
      {{.health_listen = running->address()}, "cannot listen on " + running->address()},
      {{.tls = {.key = "server.key"}}, "--tls-cert"},
      {{.tokens = directory_ / "missing-tokens"}, "missing-tokens"},
      {{.models = directory_ / "missing-models"}, "missing-models"}};
  for (auto [options, expected] : cases) {
    if (options.models.empty()) options.models = directory_;
    if (options.listen != running->address()) options.listen = "127.0.0.1:0";
    EXPECT_THAT(GetMessage(Server::Start(options).status()), ::testing::HasSubstr(expected));
  }
}

}  // namespace
}  // namespace anyview
