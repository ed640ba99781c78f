#include "core/evaluate/study.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/errors.h"
#include "core/simulate/street.h"

namespace anyview {
namespace {

Example MakeBoxExample(const std::string& label, const Vec3& size) {
  const Mesh mesh = MakeBlock({{}, size}).mesh;
  return {label + ".obj", label, {{.points = mesh.vertices}, mesh.triangles}};
}

TEST(StudyTest, RejectsInvalidObjects) {
  const auto get_error = [](const std::vector<Example>& objects) {
    return GetMessage(RunStudy(objects, {}, {}).status());
  };
  const Example box = MakeBoxExample("box", {1, 1, 1});
  EXPECT_THAT(get_error({box}), testing::HasSubstr("at least 2 objects, got 1"));
  EXPECT_THAT(get_error({box, box}), testing::HasSubstr("two objects have the label 'box'"));
  EXPECT_THAT(get_error({box, MakeBoxExample("huge", {900, 1, 1})}),
              testing::HasSubstr("huge.obj: the shape measures 900"));
}

}  // namespace
}  // namespace anyview
