#include "core/evaluate/parameter_grid.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"

namespace anyview {
namespace {

TEST(ParameterGridTest, VariesTheLastAxisFastest) {
  const std::vector<GridAxis> axes = {{"a", {"1", "2"}}, {"b", {"x", "y"}}};
  const std::vector<GridPoint> points = ExpandGrid(axes).value();
  std::vector<std::string> names(points.size());
  std::ranges::transform(points, names.begin(), FormatGridPoint);
  EXPECT_THAT(names, testing::ElementsAre("a=1 b=x", "a=1 b=y", "a=2 b=x", "a=2 b=y"));
}

TEST(ParameterGridTest, HasOneEmptyPointWithoutAxes) {
  EXPECT_EQ(ExpandGrid({}).value(), std::vector<GridPoint>(1));
}

TEST(ParameterGridTest, RejectsInvalidAxes) {
  const auto get_error = [](const std::vector<GridAxis>& axes) {
    return GetMessage(ExpandGrid(axes).status());
  };
  const std::vector<std::string> values(101);
  EXPECT_THAT(get_error({{"a", {}}}), testing::HasSubstr("'a' has no values"));
  EXPECT_THAT(get_error({{"a", {"1"}}, {"a", {"2"}}}), testing::HasSubstr("more than once"));
  EXPECT_THAT(get_error({{"a", values}, {"b", values}}), testing::HasSubstr("at most 10000"));
}

}  // namespace
}  // namespace anyview
