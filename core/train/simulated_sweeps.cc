#include "core/train/simulated_sweeps.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/base/status_macros.h"
#include "core/cloud/lattice.h"
#include "core/detect/box.h"
#include "core/detect/find_objects.h"
#include "core/recognize/session.h"
#include "core/simulate/surface.h"
#include "core/train/sweep_examples.h"

namespace anyview {
namespace {

constexpr size_t kShapeMatchSweepCount = 48;
constexpr size_t kMaxShapeMatchInstances = 40;
constexpr size_t kMinShapeMatchPoints = 40;
constexpr size_t kPlacedExamplesPerLabel = 12;
constexpr size_t kExampleSweepCount = 500;
constexpr size_t kExamplesPerClass = 1200;
// Cars are the most common class, and have the most varied fragments.
constexpr size_t kCarExampleCount = 4000;
// The length that a cluster of the world's vehicles can reach.
constexpr double kMaxVehicleLength = 19;

// In order of preference.
std::vector<std::string_view> ListKindNames(const world::KindInfo& kind) {
  std::vector<std::string_view> names = {kind.name, kind.road_class};
  if (kind.road_class == "pedestrian") names.emplace_back("person");
  if (kind.road_class == "car" || kind.road_class == "truck") names.emplace_back("vehicle");
  return names;
}

// Light trucks and the bases of heavy ones have the shape of a van, and a fragment of a two-wheeler
// has that of a distant car. `visible` bounds the instance's points.
bool ResemblesCar(const world::Instance& instance, const Bounds& visible) {
  const std::string_view road_class = world::GetKinds()[instance.kind].road_class;
  const Box& box = instance.box;
  if (road_class == "truck")
    return box.size.z < 3 || visible.max.z - (box.centre.z - box.size.z / 2) < 2.3;
  return road_class == "cyclist" &&
         (instance.point_count < 25 || visible.size().z < 0.7 * box.size.z);
}

// Returns a sweep whose points and boxes are in a level frame at the sensor.
world::SimulatedSweep SimulateLevelSweep(const world::WorldOptions& options, uint64_t seed) {
  world::SimulatedSweep sweep = world::SimulateSweep(options, seed);
  const Rotation to_world(sweep.pose.orientation);
  for (Vec3& p : sweep.cloud.points) p = to_world(p);
  sweep.cloud.single_precision = false;
  for (world::Instance& instance : sweep.instances)
    instance.box.centre = instance.box.centre - sweep.pose.position;
  sweep.pose = {};
  return sweep;
}

// A scan shows one side of its object. Most objects are nearly symmetric, so the scan and its half
// turn make a closed surface, on which each occupied cell becomes a cube.
Mesh BuildScanMesh(const PointCloud& scan) {
  const std::vector<Vec3> points = TransformToWorld(scan).points;
  Mesh mesh;
  if (points.empty()) return mesh;
  const Box box = FitBox(points, FitHeading(points));
  const double side = std::clamp(Length(box.size) / 30, 0.07, 0.3);
  const YawRotation rotation(box.heading);
  const Lattice lattice(side);
  absl::flat_hash_set<uint64_t> cells;
  for (const Vec3& point : points) {
    const Vec3 p = rotation.ApplyInverse(point - box.centre);
    for (const Vec3& center : {p, Vec3{-p.x, -p.y, p.z}}) {
      if (!cells.insert(HashCell(lattice.Quantize(center).value_or(Cell{}))).second) continue;
      const Vec3 low = center - Vec3{side, side, side} * 0.5;
      AddPrism(mesh,
               {low, low + Vec3{side, 0, 0}, low + Vec3{side, side, 0}, low + Vec3{0, side, 0}},
               {0, 0, side});
    }
  }
  return mesh;
}

}  // namespace

SweepSimulator::SweepSimulator(std::span<const std::string> labels)
    : labels_(labels.begin(), labels.end()), kind_classes_(world::kKindCount) {
  for (size_t kind = 0; kind < world::kKindCount; ++kind) {
    for (const std::string_view name : ListKindNames(world::GetKinds()[kind])) {
      const auto label = std::ranges::find_if(
          labels_, [&](const std::string& text) { return absl::AsciiStrToLower(text) == name; });
      if (label == labels_.end()) continue;
      AssignKind(kind, label - labels_.begin());
      break;
    }
  }
}

void SweepSimulator::AssignKind(size_t kind, size_t class_index) {
  kind_classes_[kind] = class_index;
  const std::string_view road_class = world::GetKinds()[kind].road_class;
  max_length_ =
      std::max(max_length_, road_class == "truck" ? kMaxVehicleLength : kMaxVehicleLength / 3);
}

bool SweepSimulator::HasKindOf(size_t class_index) const {
  return std::ranges::count(std::span(kind_classes_).first(world::kKindCount), class_index) > 0;
}

void SweepSimulator::MatchKindsByShape(const std::shared_ptr<const Model>& model, uint64_t seed,
                                       const Execution& execution) {
  std::vector<size_t> unmatched;
  for (size_t c = 0; c < labels_.size(); ++c) {
    if (!HasKindOf(c)) unmatched.push_back(c);
  }
  if (unmatched.empty()) return;
  std::vector<std::vector<std::pair<PointCloud, Vec3>>> instances(world::kKindCount);
  for (size_t i = 0; i < kShapeMatchSweepCount; ++i) {
    const world::SimulatedSweep sweep = world::SimulateSweep({}, Random(seed, i)());
    std::vector<std::vector<size_t>> rows(sweep.instances.size());
    for (size_t row = 0; row < sweep.cloud.size(); ++row) {
      if (sweep.point_instances[row] >= 0) rows[sweep.point_instances[row]].push_back(row);
    }
    for (size_t n = 0; n < rows.size(); ++n) {
      const world::Instance& instance = sweep.instances[n];
      auto& of_kind = instances[instance.kind];
      if (kind_classes_[instance.kind] || rows[n].size() < kMinShapeMatchPoints ||
          of_kind.size() >= std::min(kMaxShapeMatchInstances, 2 * (i + 1)))
        continue;
      of_kind.emplace_back(SelectRows(sweep.cloud, rows[n]), instance.box.size).first.pose =
          sweep.pose;
    }
  }
  // For each kind and class, the fraction of the instances that are recognized as that class.
  std::vector fractions(world::kKindCount, std::vector<double>(labels_.size()));
  execution.ForEach("matching simulated objects", world::kKindCount, [&](size_t kind) {
    for (const auto& [cloud, size] : instances[kind]) {
      const absl::StatusOr<Verdict> verdict = Classify(model, cloud);
      if (!verdict.ok() || verdict->unknown) continue;
      const size_t c = std::ranges::find(labels_, verdict->label()) - labels_.begin();
      if (HasPlausibleDimensions(size, 0, model->classes[c]))
        fractions[kind][c] += 1 / static_cast<double>(instances[kind].size());
    }
  });
  // A class of people or vehicles does not also take the clutter that resembles them.
  for (const bool is_road_user : {true, false}) {
    for (size_t kind = 0; kind < world::kKindCount && !unmatched.empty(); ++kind) {
      if (world::GetKinds()[kind].road_class.empty() == is_road_user) continue;
      const size_t best =
          std::ranges::max(unmatched, {}, [&](size_t c) { return fractions[kind][c]; });
      if (fractions[kind][best] >= 0.3) AssignKind(kind, best);
    }
    std::erase_if(unmatched, [&](size_t c) { return HasKindOf(c); });
  }
}

void SweepSimulator::AddExamples(std::span<const Example* const> examples,
                                 bool are_complete_shapes) {
  std::map<std::string, std::vector<const Example*>> by_label;
  for (const Example* example : examples) by_label[example->label].push_back(example);
  for (auto& [label, members] : by_label) {
    // Meshes, and then the densest scans, which are the most complete.
    std::ranges::stable_sort(members, std::greater(), [](const Example* example) {
      return std::pair(example->shape.is_mesh(), example->shape.cloud.size());
    });
    std::vector<std::shared_ptr<const world::MeshBvh>> meshes;
    const size_t stride = std::max<size_t>(1, members.size() / (3 * kPlacedExamplesPerLabel));
    for (size_t i = 0; i < members.size() && meshes.size() < kPlacedExamplesPerLabel; i += stride) {
      const Shape& shape = members[i]->shape;
      const absl::StatusOr<Mesh> mesh = shape.is_mesh() || are_complete_shapes
                                            ? BuildSurfaceMesh(shape)
                                            : BuildScanMesh(shape.cloud);
      if (!mesh.ok()) continue;
      if (auto bvh = world::MeshBvh::Create(*mesh); bvh.ok()) meshes.push_back(*std::move(bvh));
    }
    const auto position = std::ranges::find(labels_, label);
    const auto class_index = position == labels_.end()
                                 ? std::nullopt
                                 : std::optional<size_t>(position - labels_.begin());
    // Kinds are placed equally often, so each label gets the same number of them.
    for (size_t i = 0; i < kPlacedExamplesPerLabel && !meshes.empty(); ++i) {
      const auto& mesh = meshes[i % meshes.size()];
      world_options_.mesh_kinds.push_back({label, mesh});
      kind_classes_.push_back(class_index);
      if (class_index) max_length_ = std::max({max_length_, mesh->size().x, mesh->size().y});
    }
  }
  world_options_.mesh_instance_count = std::clamp<size_t>(3 * by_label.size(), 10, 40);
}

TrainingSweep SweepSimulator::Simulate(Random& random) const {
  world::SimulatedSweep simulated = SimulateLevelSweep(world_options_, random());
  TrainingSweep sweep{std::move(simulated.cloud)};
  for (const world::Instance& instance : simulated.instances) {
    if (kind_classes_[instance.kind] && instance.point_count > 0)
      sweep.targets.push_back({instance.box, kind_classes_[instance.kind]});
  }
  return sweep;
}

absl::StatusOr<std::vector<Example>> SweepSimulator::SimulateExamples(
    uint64_t seed, const Execution& execution) const {
  const auto label_by_kind = [&](size_t index) {
    world::SimulatedSweep simulated = SimulateLevelSweep({}, Random(~seed, index)());
    std::vector<Bounds> visible(simulated.instances.size());
    for (size_t row = 0; row < simulated.cloud.size(); ++row) {
      if (const int32_t n = simulated.point_instances[row]; n >= 0)
        visible[n].Include(simulated.cloud.points[row]);
    }
    LabeledSweep sweep{{.name = fmt::format("simulated sweep {}", index)},
                       std::move(simulated.cloud)};
    for (size_t n = 0; n < visible.size(); ++n) {
      const auto& [kind, box, velocity, point_count, id] = simulated.instances[n];
      if (kind_classes_[kind] && point_count > 0 &&
          !ResemblesCar(simulated.instances[n], visible[n]))
        sweep.info.boxes.push_back(
            {std::string(world::GetKinds()[kind].name), box, "", sweep.info.name});
    }
    return sweep;
  };
  ASSIGN_OR_RETURN(auto summaries,
                   SummarizeSweeps({kExampleSweepCount, label_by_kind}, {}, seed, execution));
  std::vector<Example> examples;
  for (size_t kind = 0; kind < world::kKindCount; ++kind) {
    if (!kind_classes_[kind]) continue;
    std::vector<Example>& of_kind = summaries[std::string(world::GetKinds()[kind].name)].examples;
    const size_t quota =
        (world::GetKinds()[kind].road_class == "car" ? kCarExampleCount : kExamplesPerClass) /
        std::ranges::count(kind_classes_, kind_classes_[kind]);
    for (Example& example : std::span(of_kind).first(std::min(of_kind.size(), quota)))
      examples.emplace_back(std::move(example)).label = labels_[*kind_classes_[kind]];
  }
  return examples;
}

}  // namespace anyview
