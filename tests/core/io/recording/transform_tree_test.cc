#include "core/io/recording/transform_tree.h"

#include <gmock/gmock.h>

namespace anyview {
namespace {

TEST(TransformTreeTest, FindsTheShortestChainDespiteCyclesAndSeveralParents) {
  TransformTree tree;
  const PoseHistory* mount = tree.FindOrAddEdge("base", "lidar");
  const PoseHistory* camera = tree.FindOrAddEdge("base", "camera");
  tree.FindOrAddEdge("odom", "base");
  tree.FindOrAddEdge("map", "base");
  tree.FindOrAddEdge("base", "map");
  EXPECT_THAT(
      tree.FindChain("camera", "lidar").value(),
      testing::ElementsAre(testing::FieldsAre(mount, false), testing::FieldsAre(camera, true)));
  EXPECT_EQ(tree.FindChain("odom", "lidar").value().size(), 2);
  EXPECT_THAT(tree.FindChain("other", "other").value(), testing::IsEmpty());
  EXPECT_FALSE(tree.FindChain("other", "lidar"));
  EXPECT_THAT(
      tree.ListAncestors("lidar"),
      testing::ElementsAre(testing::Key("base"), testing::Key("map"), testing::Key("odom")));
}

TEST(TransformTreeTest, KeepsItsEdgesAtTheLimit) {
  TransformTree tree;
  for (size_t i = 0; i < TransformTree::kMaxEdgeCount; ++i)
    ASSERT_NE(tree.FindOrAddEdge("map", std::to_string(i)), nullptr);
  EXPECT_EQ(tree.FindOrAddEdge("map", "new"), nullptr);
  EXPECT_NE(tree.FindOrAddEdge("map", "0"), nullptr);
}

}  // namespace
}  // namespace anyview
