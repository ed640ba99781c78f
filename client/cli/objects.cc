#include "client/cli/objects.h"

#include "core/base/errors.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/text.h"
#include "core/simulate/sample_shapes.h"
#include "core/simulate/scan.h"

namespace anyview::cli {

absl::StatusOr<Example> ReadObject(const std::string& name, const ReadOptions& options) {
  constexpr std::string_view kSamplePrefix = "sample:";
  if (name.starts_with(kSamplePrefix)) {
    std::string sample_labels;
    for (const SampleShape& sample : GetSampleShapes()) {
      sample_labels += fmt::format(" {}", sample.label);
      if (name.substr(kSamplePrefix.size()) != sample.label) continue;
      Random random(0);
      Mesh mesh = sample.make_mesh(random);
      return Example{name,
                     std::string(sample.label),
                     {{.points = std::move(mesh.vertices)}, std::move(mesh.triangles)}};
    }
    return InvalidArgumentError("there is no {}; expected one of:{}", name, sample_labels);
  }
  absl::StatusOr<Shape> shape = ReadShape(name, options);
  if (!shape.ok()) return AnnotateStatus(name, shape.status());
  const std::string label = std::filesystem::path(name).stem().string();
  if (!IsUtf8(label))
    return InvalidArgumentError("the file name {} is not valid UTF-8", MakeExcerpt(name));
  return Example{name, NormalizeUnicode(label), *std::move(shape)};
}

PointCloud ScanSampleShape(const SampleShape& sample, Random& random) {
  const Mesh mesh = sample.make_mesh(random);
  const MountedLidar lidar{.lidar = kSampleLidar, .range = random.SampleUniform(10, 25)};
  PointCloud scan = TransformToWorld(ScanMesh(mesh, random.SampleUniform(0, 360), {lidar}, random));
  scan.pose.reset();
  scan.origin = {};
  RoundToFloats(scan);
  return scan;
}

}  // namespace anyview::cli
