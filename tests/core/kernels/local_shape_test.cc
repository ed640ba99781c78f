#include "core/kernels/local_shape.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/core/kernels/test_inputs.h"
#include "tests/support/targets.h"

namespace anyview {
namespace {

TEST(LocalShapeTest, DistinguishesLineWallAndFloor) {
  std::vector<Cell> line;
  std::vector<Cell> wall;
  std::vector<Cell> floor;
  for (int i = 0; i < 121; ++i) {
    line.push_back({0, 0, i});
    wall.push_back({i % 11, 0, i / 11});
    floor.push_back({i % 11, i / 11, 0});
  }
  const auto compute_center_shape = [](const std::vector<Cell>& cells) {
    return ComputeLocalShapes(MakeCellColumns(cells), cells.size(), std::vector<size_t>{60},
                              std::vector{4.0F})[0][0];
  };
  ForEachTarget([&] {
    EXPECT_EQ(compute_center_shape(line).neighbor_weight, (16 + 2 * (15 + 12 + 7)) / 16.0);
    EXPECT_LT(compute_center_shape(line).width_ratio, 0.65);

    EXPECT_GT(compute_center_shape(wall).width_ratio, 0.85);
    EXPECT_LT(compute_center_shape(wall).thickness_ratio, 0.6);
    EXPECT_LT(compute_center_shape(wall).horizontality, 0.3);
    EXPECT_GT(compute_center_shape(floor).horizontality, 0.9);
  });
}

TEST(LocalShapeTest, MatchesBruteForceNeighborWeightsOnEveryTarget) {
  Random random(1);
  std::vector<Cell> cells(700);
  const auto sample_coordinate = [&](int32_t limit) {
    return static_cast<int32_t>(random.SampleIndex(2 * static_cast<size_t>(limit))) - limit;
  };
  for (Cell& cell : cells)
    cell = {sample_coordinate(random.SampleBernoulli(0.1) ? 40000 : 150), sample_coordinate(60),
            sample_coordinate(40)};
  std::ranges::sort(cells, {}, &Cell::z);
  const std::vector<size_t> centers = random.SamplePermutation(cells.size());
  for (const float radius : {13.0F, 90.0F}) {
    std::vector<float> expected(centers.size());
    for (size_t i = 0; i < centers.size(); ++i) {
      const Cell center = cells[centers[i]];
      for (const Cell& cell : cells) {
        const double squared = std::pow(cell.x - center.x, 2) + std::pow(cell.y - center.y, 2) +
                               std::pow(cell.z - center.z, 2);
        expected[i] += std::max(0.0F, radius * radius - static_cast<float>(squared));
      }
    }
    std::vector<LocalShape> first_target_shapes;
    ForEachTarget([&] {
      const auto shapes =
          ComputeLocalShapes(MakeCellColumns(cells), cells.size(), centers, {&radius, 1})[0];
      if (first_target_shapes.empty()) first_target_shapes = shapes;
      for (size_t i = 0; i < centers.size(); ++i) {
        ASSERT_EQ(shapes[i].neighbor_weight, expected[i] / (radius * radius));
        ASSERT_EQ(shapes[i].thickness_ratio, first_target_shapes[i].thickness_ratio);
      }
    });
  }
}

}  // namespace
}  // namespace anyview
