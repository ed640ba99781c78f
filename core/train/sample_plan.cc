#include "core/train/sample_plan.h"

#include <algorithm>
#include <cmath>

namespace anyview {
namespace {

constexpr double kMaxViewsPerClass = 8000;
constexpr size_t kMinViewsPerSource = 4;
constexpr size_t kMaxViewsPerScan = 200;
// A mesh is scanned from all azimuths, so it has the weight of this many real scans.
constexpr double kScansPerMesh = 30;

struct SourceCounts {
  size_t scan_count = 0;
  size_t mesh_count = 0;

  double weight() const {
    return std::sqrt(static_cast<double>(scan_count) +
                     kScansPerMesh * static_cast<double>(mesh_count));
  }
};

}  // namespace

std::vector<SourcePlan> PlanSamples(const TrainingSet& set, size_t total_view_count) {
  std::vector<SourceCounts> class_counts(set.classes.size());
  for (const TrainingSource& source : set.sources) {
    SourceCounts& counts = class_counts[source.label];
    ++(source.is_rendered() ? counts.mesh_count : counts.scan_count);
  }
  double total_weight = 0;
  for (const SourceCounts& counts : class_counts) total_weight += counts.weight();

  std::vector<SourcePlan> plan(set.sources.size());
  std::vector<size_t> assigned_counts(class_counts.size());
  for (size_t i = 0; i < plan.size(); ++i) {
    const size_t label = set.sources[i].label;
    const auto [scan_count, mesh_count] = class_counts[label];
    const auto class_view_count = static_cast<size_t>(std::min(
        kMaxViewsPerClass,
        static_cast<double>(total_view_count) * class_counts[label].weight() / total_weight));
    if (scan_count > 0) {
      const size_t views_per_scan =
          std::clamp(class_view_count / (mesh_count > 0 ? 2 : 1) / scan_count, kMinViewsPerSource,
                     kMaxViewsPerScan);
      plan[i].view_count =
          set.sources[i].is_rendered()
              ? std::min(class_view_count / 2, views_per_scan * scan_count) / mesh_count
              : views_per_scan;
    } else {
      plan[i].view_count = std::max(class_view_count / mesh_count, kMinViewsPerSource);
    }
    // Consecutive files often show one object in successive sweeps, so folds are contiguous blocks.
    const size_t source_count = scan_count + mesh_count;
    const size_t block =
        assigned_counts[label]++ * std::min(kInnerFoldCount, source_count) / source_count;
    plan[i].fold = source_count == 1 ? kNeverHeldOut : (label + block) % kInnerFoldCount;
  }
  return plan;
}

}  // namespace anyview
