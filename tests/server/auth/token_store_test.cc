#include "server/auth/token_store.h"

#include <gmock/gmock.h>

#include "tests/server/component_fixture.h"

namespace anyview {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class TokenStoreTest : public ServerComponentTest {
 protected:
  // Returns the client's name, or the reason of the error.
  std::string Identify(const std::string& authorization) const {
    const absl::StatusOr<Caller> caller = tokens_.Authenticate(authorization);
    return caller.ok() ? caller->account->name : GetReason(caller.status());
  }

  absl::Status LoadTokens(const std::string& text) {
    WriteTestFile("tokens", text);
    tokens_.Refresh().IgnoreError();
    return tokens_.Refresh();
  }

  ClientAccounts accounts_{{.streams = 8}, metrics_};
  TokenStore tokens_{directory_ / "tokens", accounts_};
};

TEST_F(TokenStoreTest, AuthenticatesOnlyExactBearerTokens) {
  ASSERT_TRUE(LoadTokens("\xef\xbb\xbf# comment\r\nnorth\tnorth-0123456789 # old\r\n").ok());
  EXPECT_EQ(Identify("Bearer north-0123456789"), "north");
  EXPECT_EQ(Identify("bearer  north-0123456789"), "north");
  for (const char* header : {"", "Bearer", "north-0123456789", "Basic north-0123456789",
                             "Bearer north-012345678", "Bearer north-0123456789 extra"})
    EXPECT_EQ(Identify(header), "UNAUTHENTICATED") << header;
}

TEST_F(TokenStoreTest, WithoutFileEveryCallerIsAnonymous) {
  EXPECT_EQ(TokenStore("", accounts_).Authenticate("").value().account->name, "anonymous");
}

TEST_F(TokenStoreTest, InvalidLineIsReportedWithoutItsTokenAndOthersApply) {
  for (const std::string line : {"secret-0123456789", "south secret", "so/uth secret-0123456789",
                                 "south north-0123456789", "south secret-0123456789 extra"}) {
    const std::string message = GetMessage(LoadTokens("north north-0123456789\n" + line));
    EXPECT_THAT(message, HasSubstr("line 2"));
    EXPECT_THAT(message, Not(HasSubstr("secret")));
    EXPECT_EQ(Identify("Bearer north-0123456789"), "north");
    EXPECT_EQ(Identify("Bearer secret-0123456789"), "UNAUTHENTICATED");
  }
}

TEST_F(TokenStoreTest, RevokesOnSecondReadAndNotIfFileIsUnreadable) {
  ASSERT_TRUE(LoadTokens("north north-0123456789").ok());
  const Caller caller = tokens_.Authenticate("Bearer north-0123456789").value();
  std::filesystem::remove(directory_ / "tokens");
  EXPECT_FALSE(tokens_.Refresh().ok());
  WriteTestFile("tokens", "");
  EXPECT_TRUE(tokens_.Refresh().ok());
  EXPECT_TRUE(tokens_.CheckNotRevoked(caller).ok());
  EXPECT_TRUE(tokens_.Refresh().ok());
  EXPECT_EQ(GetReason(tokens_.CheckNotRevoked(caller)), "UNAUTHENTICATED");
}

TEST_F(TokenStoreTest, ClientFractionAppliesOnlyWithSeveralNames) {
  const ClientAccount& north = accounts_.GetOrCreate("north");
  ASSERT_TRUE(LoadTokens("north north-0123456789\nnorth rotated-0123456789").ok());
  EXPECT_EQ(tokens_.Authenticate("Bearer rotated-0123456789").value().account, &north);
  EXPECT_EQ(north.calls.limit(), 8);
  ASSERT_TRUE(LoadTokens("north north-0123456789\nsouth south-0123456789").ok());
  EXPECT_EQ(north.calls.limit(), 6);
  ASSERT_TRUE(LoadTokens("north north-0123456789").ok());
  EXPECT_EQ(north.calls.limit(), 8);
}

}  // namespace
}  // namespace anyview
