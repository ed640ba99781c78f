#include "core/train/training_set.h"

#include <algorithm>
#include <map>

#include "core/base/errors.h"
#include "core/base/sort.h"
#include "core/base/status_macros.h"
#include "core/recognize/session.h"
#include "core/simulate/surface.h"

namespace anyview {
namespace {

absl::StatusOr<TrainingSource> MakeScanSource(const Shape& shape, const TrainingContext& context) {
  ASSIGN_OR_RETURN(const PointCloud cloud, ConvertToPointCloud(shape, /*sample_surface=*/true));
  ASSIGN_OR_RETURN(const FeatureVector features, ExtractFeatures(context.untrained, cloud));
  TrainingSource source{.scan = TransformToWorld(cloud), .radius = features.radius};
  source.dimensions = MeasureDimensions(source.scan.points);
  return source;
}

absl::StatusOr<TrainingSource> MakeRenderedSource(const Shape& shape,
                                                  const TrainingContext& context,
                                                  bool randomizes_sensor) {
  TrainingSource source{.randomizes_sensor = randomizes_sensor};
  ASSIGN_OR_RETURN(source.surface, BuildSurfaceMesh(shape));
  source.dimensions = MeasureDimensions(source.surface.vertices, 0);
  // A sparse beam pattern can miss a small object, so only the failure of all views is an error.
  constexpr int kTrialViewCount = 9;
  Random random(context.options.seed);
  std::vector<double> radii;
  absl::Status first_error;
  for (int i = 0; i < kTrialViewCount; ++i) {
    const absl::StatusOr<FeatureVector> features =
        ExtractFeatures(context.untrained, source.SampleView(context.options.sensor, random));
    if (features.ok()) radii.push_back(features->radius);
    first_error.Update(features.status());
  }
  if (radii.empty()) return AnnotateStatus("its simulated views", first_error);
  source.radius = ComputeQuantile(radii, 0.5);
  return source;
}

double GetMaxDimension(const Vec3& dimensions) { return std::max(dimensions.x, dimensions.z); }

// Replaces each source that is over 30 times the median size of `indices` with an error.
void RejectOversizedSources(std::span<const size_t> indices,
                            std::span<absl::StatusOr<TrainingSource>> sources) {
  std::vector<double> sizes;
  for (const size_t i : indices) {
    if (sources[i].ok()) sizes.push_back(GetMaxDimension(sources[i]->dimensions));
  }
  if (sizes.empty()) return;
  const double median_size = ComputeQuantile(std::move(sizes), 0.5);
  for (const size_t i : indices) {
    if (!sources[i].ok()) continue;
    if (const double size = GetMaxDimension(sources[i]->dimensions); size > 30 * median_size) {
      sources[i] = MakeError(reason::kWrongScale,
                             "it is {:.3g} m long, but the median of its class is {:.3g} m", size,
                             median_size);
    }
  }
}

ObjectClass MeasureClass(const std::string& label, std::span<const TrainingSource> sources) {
  const auto compute_median = [&](auto projection) {
    std::vector<double> values(sources.size());
    std::ranges::transform(sources, values.begin(), projection);
    return ComputeQuantile(std::move(values), 0.5);
  };
  const auto compute_median_dimension = [&](double Vec3::* axis) {
    return compute_median([&](const TrainingSource& source) { return source.dimensions.*axis; });
  };
  return {.label = label,
          .example_count = sources.size(),
          .dimensions = {compute_median_dimension(&Vec3::x), compute_median_dimension(&Vec3::y),
                         compute_median_dimension(&Vec3::z)},
          .radius = compute_median(&TrainingSource::radius)};
}

absl::Status CheckClassDimensions(const ObjectClass& object_class, double lattice_step) {
  const auto [length, width, height] = object_class.dimensions;
  // In degrees of longitude and latitude, every object is a vertical line.
  if (GetMaxDimension(object_class.dimensions) <= std::max(60.0, 2400 * lattice_step) &&
      length >= lattice_step / 50)
    return absl::OkStatus();
  return MakeError(Reason{"IMPLAUSIBLE_CLASS_SIZE", absl::StatusCode::kInvalidArgument},
                   "class '{}' has median dimensions of {:.3g} x {:.3g} x {:.3g} m, which is "
                   "implausible for a lattice step of {} m",
                   object_class.label, length, width, height, lattice_step);
}

}  // namespace

PointCloud TrainingSource::SampleView(const SensorSpec& sensor, Random& random) const {
  if (!is_rendered()) return scan;
  const double azimuth = random.SampleUniform(0, 360);
  const ScanOptions options =
      randomizes_sensor ? sensor.ResolveRandomly(dimensions, random) : sensor.ResolveWithDefaults();
  return ScanMesh(surface, azimuth, options, random);
}

std::vector<float> TrainingContext::ExtractFeatureValues(const PointCloud& cloud) const {
  return ExtractFeatures(untrained, cloud).value_or(FeatureVector{}).values;
}

absl::StatusOr<TrainingSet> PrepareTrainingSet(std::span<const Example* const> examples,
                                               const TrainingContext& context,
                                               bool randomizes_sensor, const SkipHandler& on_skip) {
  if (examples.empty()) return InvalidArgumentError("there are no examples to train on");
  const MethodTraits& traits = context.untrained->traits();
  std::vector<absl::StatusOr<TrainingSource>> sources(examples.size());
  context.execution.ForEach("measuring", examples.size(), [&](size_t i) {
    const Shape& shape = examples[i]->shape;
    const bool is_rendered =
        !traits.needs_complete_surface && (shape.is_mesh() || context.options.render_clouds);
    sources[i] = is_rendered ? MakeRenderedSource(shape, context, randomizes_sensor)
                             : MakeScanSource(shape, context);
  });
  std::map<std::string, std::vector<size_t>> indices_by_label;
  for (size_t i = 0; i < examples.size(); ++i) indices_by_label[examples[i]->label].push_back(i);

  TrainingSet set;
  for (const auto& [label, indices] : indices_by_label) {
    if (!traits.is_scale_invariant) RejectOversizedSources(indices, sources);
    std::vector<TrainingSource> usable;
    for (const size_t i : indices) {
      if (sources[i].ok()) {
        usable.emplace_back(*std::move(sources[i])).label = set.classes.size();
      } else if (on_skip) {
        on_skip(*examples[i], sources[i].status());
      }
    }
    if (usable.empty()) {
      return AnnotateStatus(
          fmt::format("class '{}' has no usable example: {}", label, examples[indices[0]]->name),
          sources[indices[0]].status());
    }
    set.classes.push_back(MeasureClass(label, usable));
    if (!traits.is_scale_invariant && traits.uses_lattice)
      RETURN_IF_ERROR(CheckClassDimensions(set.classes.back(), context.untrained->lattice_step()));
    std::ranges::move(usable, std::back_inserter(set.sources));
  }
  return set;
}

}  // namespace anyview
