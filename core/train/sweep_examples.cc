#include "core/train/sweep_examples.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/status_macros.h"
#include "core/detect/region.h"
#include "core/detect/scene.h"
#include "core/simulate/scan.h"
#include "core/train/augment.h"

namespace anyview {
namespace {

constexpr size_t kMaxExamplesPerLabel = 1000;
constexpr size_t kSweepsPerBlock = 64;

struct CutBox {
  LabeledBox labeled;
  PointCloud cloud;  // Empty if the box has too few points.
};

absl::StatusOr<std::vector<CutBox>> CutBoxes(const LabeledSweep& sweep, const LabeledRegion& region,
                                             Random random) {
  RETURN_IF_ERROR(CheckBoxesAreNearSweep(sweep));
  const absl::StatusOr<LeveledSweep> leveled = LevelSweep(sweep.cloud);
  if (!leveled.ok()) return AnnotateStatus(sweep.info.name, leveled.status());
  const PillarGrid grid(leveled->points);
  std::vector<CutBox> boxes;
  for (const LabeledBox& labeled : sweep.info.boxes) {
    if (labeled.label == kIgnoreLabel || !IsInLabeledRegion(sweep.info, region, labeled.box.centre))
      continue;
    const Box box = ToLeveledFrame(*leveled, labeled.box);
    std::vector<uint32_t> rows;
    ForEachVoxelIn(grid, AddBoxTolerance(box), [&](uint32_t, uint32_t voxel) {
      for (const uint32_t index : grid.GetPointIndices(voxel)) rows.push_back(leveled->rows[index]);
    });
    Sort(rows);
    CutBox& cut = boxes.emplace_back(CutBox{labeled});
    if (rows.size() >= kMinExamplePointCount)
      cut.cloud = SubsamplePoints(Crop(sweep.cloud, leveled->scene.pose, rows),
                                  kMaxTrainingPointCount, random);
  }
  return boxes;
}

}  // namespace

absl::StatusOr<std::map<std::string, LabelSummary>> SummarizeSweeps(const SweepSet& sweeps,
                                                                    const LabeledRegion& region,
                                                                    uint64_t seed,
                                                                    const Execution& execution) {
  std::map<std::string, LabelSummary> summaries;
  std::map<std::string, size_t> example_counts;
  Random random(seed);
  for (size_t first = 0; first < sweeps.count; first += kSweepsPerBlock) {
    std::vector<absl::StatusOr<std::vector<CutBox>>> block(
        std::min(kSweepsPerBlock, sweeps.count - first));
    Execution{execution.threads}.ForEach("", block.size(), [&](size_t i) {
      const absl::StatusOr<LabeledSweep> sweep = sweeps.load(first + i);
      block[i] =
          sweep.ok() ? CutBoxes(*sweep, region, Random(seed, first + i + 1)) : sweep.status();
    });
    for (absl::StatusOr<std::vector<CutBox>>& boxes : block) {
      RETURN_IF_ERROR(boxes.status());
      for (auto& [labeled, cloud] : *boxes) {
        LabelSummary& summary = summaries[labeled.label];
        if (summary.box_count++ == 0) summary.first_source = labeled.source;
        if (cloud.points.empty()) continue;
        summary.max_length = std::max(summary.max_length, labeled.box.size.x);
        // Reservoir sampling.
        Example example{labeled.source, labeled.label, {std::move(cloud)}};
        const size_t slot = random.SampleIndex(++example_counts[labeled.label]);
        if (summary.examples.size() < kMaxExamplesPerLabel) {
          summary.examples.push_back(std::move(example));
        } else if (slot < kMaxExamplesPerLabel) {
          summary.examples[slot] = std::move(example);
        }
      }
    }
    if (execution.progress)
      execution.progress("cutting out objects", first + block.size(), sweeps.count);
  }
  return summaries;
}

}  // namespace anyview
