#include "core/base/errors.h"

#include <absl/status/statusor.h>
#include <gmock/gmock.h>

#include <memory>

#include "core/base/status_macros.h"

namespace anyview {
namespace {

TEST(ErrorsTest, MakeErrorSetsCodeReasonAndMessage) {
  const absl::Status status = MakeError(reason::kUnknownModel, "no model '{}'", "{car}");
  EXPECT_EQ(status.code(), absl::StatusCode::kNotFound);
  EXPECT_EQ(GetReason(status), "UNKNOWN_MODEL");
  EXPECT_EQ(GetMessage(status), "no model '{car}'");
  EXPECT_FALSE(HasReason(status, reason::kUnknownVersion));
}

TEST(ErrorsTest, AnnotateStatusPreservesCodeAndReason) {
  const absl::Status status =
      AnnotateStatus("a{}.ply", MakeError(reason::kTooLarge, "{} bytes", 9));
  EXPECT_EQ(status.code(), absl::StatusCode::kOutOfRange);
  EXPECT_TRUE(HasReason(status, reason::kTooLarge));
  EXPECT_EQ(GetMessage(status), "a{}.ply: 9 bytes");
  EXPECT_EQ(GetReason(AnnotateStatus("file", InvalidArgumentError("no reason"))), "");
  EXPECT_TRUE(AnnotateStatus("file", absl::OkStatus()).ok());
}

TEST(ErrorsTest, OnlyTransientErrorsAreRetryable) {
  EXPECT_TRUE(IsRetryable(MakeError(reason::kStopping, "")));
  EXPECT_TRUE(IsRetryable(MakeError(reason::kTooManySessions, "")));
  EXPECT_FALSE(IsRetryable(MakeError(reason::kTooLarge, "")));
  EXPECT_FALSE(IsRetryable(MakeError(reason::kUnauthenticated, "")));
}

TEST(StatusMacrosTest, ReturnIfErrorEvaluatesOnceAndStopsAtFirstError) {
  int call_count = 0;
  const auto run_step = [&] {
    return ++call_count == 2 ? MakeError(reason::kIdle, "") : absl::OkStatus();
  };
  const auto run_steps = [&]() -> absl::Status {
    for (int i = 0; i < 3; ++i) RETURN_IF_ERROR(run_step());
    return absl::OkStatus();
  };
  EXPECT_TRUE(HasReason(run_steps(), reason::kIdle));
  EXPECT_EQ(call_count, 2);
}

TEST(StatusMacrosTest, AssignOrReturnMovesValueOrPropagatesError) {
  const auto unwrap = [](absl::StatusOr<std::unique_ptr<int>> input) -> absl::StatusOr<int> {
    ASSIGN_OR_RETURN(const std::unique_ptr<int> value, std::move(input));
    return *value;
  };
  EXPECT_EQ(unwrap(std::make_unique<int>(7)).value(), 7);
  EXPECT_TRUE(HasReason(unwrap(MakeError(reason::kIdle, "")).status(), reason::kIdle));
}

}  // namespace
}  // namespace anyview
