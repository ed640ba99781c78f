#include "core/recognize/verdict.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(UnknownReasonTest, NamesAreStable) {
  for (const auto& [reason, name] : {std::pair{UnknownReason::kUnfamiliar, "unfamiliar"},
                                     {UnknownReason::kTooFewPoints, "too_few_points"},
                                     {UnknownReason::kImplausibleSize, "implausible_size"},
                                     {UnknownReason::kClutter, "clutter"},
                                     {UnknownReason::kUnclassifiable, "unclassifiable"}}) {
    EXPECT_EQ(GetUnknownReasonName(reason), name);
    EXPECT_EQ(ParseUnknownReason(name), reason);
  }
}

TEST(UnknownReasonTest, MissingAndUnrecognizedNamesAreUnspecified) {
  EXPECT_EQ(ParseUnknownReason(""), UnknownReason::kUnspecified);
  EXPECT_EQ(ParseUnknownReason("occluded"), UnknownReason::kUnspecified);
}

}  // namespace
}  // namespace anyview
