#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/simulate/range_image.h"
#include "core/train/train.h"

// The viewpoint study: the experiments of Watson 2021 on arbitrary objects, which measure how well
// a sensor discriminates them.
namespace anyview {

struct StudyOptions {
  SensorSpec sensor;  // The baseline sensor, of which each experiment varies one parameter.
  size_t trials = 100;
  uint64_t seed = 1;
  int norm = 2;
};

// The histograms of one feature type over the template views.
struct FeatureStudy {
  double bin_width = 0;
  std::vector<std::vector<Histogram>> views;  // Indexed by object, then view.
  std::vector<HistogramTemplate> templates;

  struct Comparison {
    size_t a = 0;
    size_t b = 0;                                  // b >= a.
    std::vector<std::vector<double>> divergences;  // Indexed by view of a, then view of b.
    double mean = 0;                               // Excludes the diagonal if a == b.
    std::vector<float> signal_to_noise;            // Empty if a == b.
  };
  std::vector<Comparison> comparisons;

  const Comparison& GetComparison(size_t a, size_t b) const;
};

struct ObjectStudy {
  static constexpr std::array<double, 5> kAzimuths = {0, 45, 90, 135, 180};
  static constexpr double kSubsampledAzimuth = 45;
  static constexpr double kSubsampledPointCount = 100;

  std::string name;
  Vec3 dimensions;
  double mean_point_count = 0;        // Per view.
  std::vector<RangeImage> images;     // One per kAzimuths entry.
  std::vector<Histogram> test_views;  // Separation histograms at random azimuths.
  Histogram dense;                    // The view at kSubsampledAzimuth.
  HistogramTemplate subsampled;       // Statistics of random subsamples of that view.
};

inline constexpr std::array<std::string_view, 3> kClassifierNames = {"vote", "jensen-shannon",
                                                                     "upright"};

// The result for one value of an experiment's variable.
struct TrialResult {
  double value = 0;
  // Per classifier and object: the correctly classified views, out of StudyOptions::trials.
  std::array<std::vector<size_t>, kClassifierNames.size()> correct_counts;
};

struct Experiment {
  std::string name;
  std::string variable;  // The name and unit of TrialResult::value.
  std::vector<TrialResult> trials;
};

struct Study {
  StudyOptions options;
  std::vector<ObjectStudy> objects;
  FeatureStudy separation;
  FeatureStudy range;
  TrialResult baseline;
  std::vector<Experiment> experiments;
};

// The fraction of voxels displaced in the paper's noise experiments.
inline constexpr double kPaperNoiseFraction = 0.88;

// `objects` must hold at least two meshes or dense clouds, with distinct labels.
absl::StatusOr<Study> RunStudy(std::span<const Example> objects, const StudyOptions& options,
                               const Execution& execution);

}  // namespace anyview
