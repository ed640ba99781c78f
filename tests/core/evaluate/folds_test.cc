#include "core/evaluate/folds.h"

#include <gmock/gmock.h>

#include <map>

namespace anyview {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const FoldAssignment unused_roles;
const FoldAssignment trained_only_roles{"", true};
const FoldAssignment tested_only_roles{"test", false};

std::vector<FoldAssignment> AssignOrThrow(const std::vector<ExampleMetadata>& examples,
                                          const FoldOptions& options = {}) {
  return AssignFolds(examples, options).value();
}

TEST(AssignFoldsTest, UsesDeclaredFolds) {
  const std::vector<ExampleMetadata> examples = {
      {"a", Split::kTrain, "x"}, {"a", Split::kTrain, "y"}, {"a"}, {"a", Split::kTest}};
  EXPECT_THAT(AssignOrThrow(examples),
              ElementsAre(FoldAssignment{"x", true}, FoldAssignment{"y", true}, trained_only_roles,
                          unused_roles));
  EXPECT_THAT(
      AssignOrThrow(examples, {.only_fold = "y"}),
      ElementsAre(trained_only_roles, FoldAssignment{"y", true}, trained_only_roles, unused_roles));
  EXPECT_THAT(AssignOrThrow(examples, {.trains_models = false, .only_fold = "y"}),
              ElementsAre(unused_roles, FoldAssignment{"y", false}, unused_roles, unused_roles));
  EXPECT_THAT(GetMessage(AssignFolds(examples, {.only_fold = "z"}).status()),
              HasSubstr("no fold 'z'"));
}

TEST(AssignFoldsTest, PrefersTestSplitToValidationSplit) {
  EXPECT_THAT(AssignOrThrow({{"a"}, {"a", Split::kValidation}, {"a", Split::kTest}}),
              ElementsAre(trained_only_roles, unused_roles, tested_only_roles));
  EXPECT_THAT(AssignOrThrow({{"a"}, {"a", Split::kValidation}}),
              ElementsAre(trained_only_roles, tested_only_roles));
}

TEST(AssignFoldsTest, TestsAnExistingModelOnTheTestSplitOrOnAllExamples) {
  EXPECT_THAT(AssignOrThrow({{"a"}, {"a", Split::kTest}}, {.trains_models = false}),
              ElementsAre(unused_roles, tested_only_roles));
  EXPECT_THAT(AssignOrThrow({{"a", Split::kTrain, "x"}, {"b"}}, {.trains_models = false}),
              ElementsAre(tested_only_roles, tested_only_roles));
}

TEST(AssignFoldsTest, StratifiesRandomFolds) {
  std::vector<ExampleMetadata> examples(27);
  for (size_t i = 0; i < examples.size(); ++i) examples[i].label = i % 3 == 0 ? "a" : "b";
  const auto assignments = AssignOrThrow(examples, {.random_fold_count = 3});
  std::map<std::string, int> counts;
  for (size_t i = 0; i < examples.size(); ++i)
    ++counts[examples[i].label + assignments[i].test_fold];
  EXPECT_EQ(counts, (std::map<std::string, int>{
                        {"a0", 3}, {"a1", 3}, {"a2", 3}, {"b0", 6}, {"b1", 6}, {"b2", 6}}));
  EXPECT_EQ(assignments, AssignOrThrow(examples, {.random_fold_count = 3}));
  EXPECT_NE(assignments, AssignOrThrow(examples, {.random_fold_count = 3, .seed = 2}));
}

TEST(AssignFoldsTest, RejectsImpossibleRandomFolds) {
  const std::vector<ExampleMetadata> examples = {{"a"}, {"b"}};
  EXPECT_TRUE(HasReason(AssignFolds(examples, {}).status(), reason::kNothingToHoldOut));
  EXPECT_THAT(GetMessage(AssignFolds(examples, {.random_fold_count = 0}).status()),
              HasSubstr("random_fold_count"));
}

}  // namespace
}  // namespace anyview
