#include "core/detect/region.h"

#include <algorithm>
#include <cmath>

namespace anyview {
namespace {

// The context of a box extends this many metres beyond its sides and above its top.
constexpr double kContextMargin = 0.9;
constexpr double kContextHeight = 2;

// Softsign: linear near 0, and within ±1.
float Compress(float value) { return value / (1 + std::abs(value)); }

// Stratified sampling: calls visit(index) for up to `max_count` indices below `size`. The
// golden-ratio offsets keep the stride from aliasing with the structure of the data.
template <typename Visitor>
void ForEachSampledIndex(size_t size, size_t max_count, Visitor visit) {
  const size_t count = std::min(size, max_count);
  const double stride = static_cast<double>(size) / static_cast<double>(count);
  for (size_t i = 0, begin = 0; i < count; ++i) {
    const size_t end =
        i + 1 == count ? size : static_cast<size_t>(static_cast<double>(i + 1) * stride);
    const uint64_t fraction = static_cast<uint32_t>((i + 1) * 0x9e3779b9U);
    visit(begin + (fraction * (end - begin) >> 32));
    begin = end;
  }
}

RegionPoint MakeRegionPoint(const RegionFrame& frame, const Vec3& position,
                            RegionPoint::Kind kind) {
  const Vec3 p = frame.ToLocal(position);
  return {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z), kind};
}

}  // namespace

RegionFrame::RegionFrame(const Box& reference, double ground_z)
    : origin_{reference.centre.x, reference.centre.y, ground_z},
      heading_(reference.heading),
      rotation_(reference.heading),
      x_sign_(std::copysign(1, rotation_.ApplyInverse(origin_).x)),
      y_sign_(std::copysign(1, rotation_.ApplyInverse(origin_).y)) {}

RegionFrame::BoxCode RegionFrame::EncodeBox(const Box& box) const {
  const Vec3 center = ToLocal(box.centre);
  const double angle = 2 * (box.heading - heading_) * x_sign_ * y_sign_;
  const std::array values = {center.x,
                             center.y,
                             std::log(box.size.x),
                             std::log(box.size.y),
                             std::log(box.size.z),
                             center.z - box.size.z / 2,
                             std::cos(angle),
                             std::sin(angle)};
  BoxCode code;
  std::ranges::transform(values, code.begin(),
                         [](double value) { return static_cast<float>(value); });
  return code;
}

Box RegionFrame::DecodeBox(std::span<const float> code) const {
  const auto get = [&](size_t i, double limit) {
    return std::isnan(code[i]) ? 0 : std::clamp<double>(code[i], -limit, limit);
  };
  const Vec3 size{std::exp(get(2, 4)), std::exp(get(3, 4)), std::exp(get(4, 4))};
  const Vec3 center{get(0, 20) * x_sign_, get(1, 20) * y_sign_, get(5, 20) + size.z / 2};
  return NormalizeBox({origin_ + rotation_(center), size,
                       heading_ + std::atan2(get(7, 10), get(6, 10)) / 2 * x_sign_ * y_sign_});
}

void AppendRegion(const Region& region, PointSetBatch& batch) {
  const size_t first = batch.point_features.size();
  batch.point_features.resize(first + region.points.size() * DetectorModel::kPointFeatureCount);
  const float x_scale = 1 / (region.half_length + 0.2F);
  const float y_scale = 1 / (region.half_width + 0.2F);
  const float z_scale = 2 / (std::abs(region.top) + 0.2F);
  for (size_t i = 0; i < region.points.size(); ++i) {
    const auto [x, y, z, kind] = region.points[i];
    const std::array<float, DetectorModel::kPointFeatureCount> features = {
        3 * Compress(x / 3),
        3 * Compress(y / 3),
        3 * Compress((z - 1.2F) / 2),
        2 * Compress(3 * x),
        2 * Compress(3 * y),
        2 * Compress(2 * (z - region.top)),
        2 * Compress(x * x_scale),
        2 * Compress(y * y_scale),
        2 * Compress(z * z_scale - 1),
        kind == RegionPoint::Kind::kContext ? 2.0F : 0,
        kind == RegionPoint::Kind::kFree ? 2.0F : 0,
        kind == RegionPoint::Kind::kOccluded ? 2.0F : 0};
    std::ranges::copy(features, &batch.point_features[first + i * features.size()]);
  }
  batch.global_features.insert(batch.global_features.end(), region.global_features.begin(),
                               region.global_features.end());
  batch.point_counts.push_back(region.points.size());
}

Region RegionExtractor::MakeRegion(const Box& box, double ground_z,
                                   size_t max_interior_count) const {
  Region region{.frame = RegionFrame(box, ground_z),
                .half_length = static_cast<float>(box.size.x / 2),
                .half_width = static_cast<float>(box.size.y / 2),
                .top = static_cast<float>(box.centre.z + box.size.z / 2 - ground_z)};
  region.points.reserve(std::min(interior_.size(), max_interior_count) +
                        std::min(context_.size(), Region::kMaxContextPoints));
  const auto sample_voxels = [&](std::span<const uint32_t> voxels, size_t max_count,
                                 RegionPoint::Kind kind) {
    ForEachSampledIndex(voxels.size(), max_count, [&](size_t i) {
      region.points.push_back(
          MakeRegionPoint(region.frame, grid_.voxels()[voxels[i]].position(), kind));
    });
  };
  sample_voxels(interior_, max_interior_count, RegionPoint::Kind::kInterior);
  sample_voxels(context_, Region::kMaxContextPoints, RegionPoint::Kind::kContext);

  const Vec3 sensor = region.frame.ToLocal({});
  const double range = std::sqrt(sensor.x * sensor.x + sensor.y * sensor.y) + 0.1;
  const auto interior_count = static_cast<double>(interior_.size());
  // The heights that the field of view covers here tell a truncated pole from a short one.
  const double highest_visible = sensor.z + sweep_.leveled.max_slope * range;
  const double lowest_visible = sensor.z + sweep_.leveled.min_slope * range;
  const std::array<double, DetectorModel::kGlobalFeatureCount> features = {
      2 * sensor.x / range + 1,
      2 * sensor.y / range + 1,
      std::log(range / 15),
      std::clamp(2 * sensor.z / range, -1.0, 2.0),
      std::clamp(highest_visible - region.top, -1.0, 1.5),
      std::clamp(lowest_visible, 0.0, 2.0),
      std::log(interior_count / 40),
      std::log((static_cast<double>(context_.size()) + 1) / (interior_count + 1)) / 2,
      std::log(box.size.x + 0.2),
      std::log(box.size.y + 0.2),
      2 * std::log(std::abs(region.top) + 0.2) - 1,
      std::min(highest_visible, 4.0) - 3};
  std::ranges::transform(features, region.global_features.begin(),
                         [](double value) { return static_cast<float>(value); });
  return region;
}

Region RegionExtractor::ExtractCluster(std::span<const uint32_t> pillar_indices) {
  interior_.clear();
  context_.clear();
  const Pillar& first = grid_.pillars()[pillar_indices[0]];
  double ground_z = 0;
  Vec3 sum;
  double difference_of_squares = 0;
  double product = 0;
  for (const uint32_t index : pillar_indices) {
    const Pillar& pillar = grid_.pillars()[index];
    for (uint32_t v = pillar.voxel_begin; v < pillar.voxel_end; ++v) interior_.push_back(v);
    const Vec3 p{pillar.x - first.x, pillar.y - first.y, 0};
    ground_z += pillar.ground_z;
    sum = sum + p;
    difference_of_squares += p.x * p.x - p.y * p.y;
    product += p.x * p.y;
  }
  const auto count = static_cast<double>(pillar_indices.size());
  const double heading =
      std::atan2(2 * (product - sum.x * sum.y / count),
                 difference_of_squares - (sum.x * sum.x - sum.y * sum.y) / count) /
      2;
  const YawRotation rotation(heading);
  Bounds bounds;
  for (const uint32_t index : pillar_indices) {
    const Pillar& pillar = grid_.pillars()[index];
    bounds.Include(
        rotation.ApplyInverse({pillar.x, pillar.y, grid_.voxels()[pillar.voxel_end - 1].z}));
  }
  bounds.min.z = std::min(bounds.max.z, ground_z / count);
  return MakeRegion({rotation(bounds.centre()), bounds.size(), heading}, ground_z / count,
                    Region::kMaxProposalPoints);
}

std::optional<Region> RegionExtractor::ExtractBox(const Box& box) {
  interior_.clear();
  context_.clear();
  Box surroundings = ExpandFootprint(box, kContextMargin + 0.1 * box.size.x);
  surroundings.size.z += 2 * kContextHeight;
  const BoxTester tester(AddBoxTolerance(box));
  double ground_z = 0;
  ForEachVoxelIn(grid_, surroundings, [&](uint32_t pillar, uint32_t voxel) {
    const bool is_interior = tester.Contains(grid_.voxels()[voxel].position());
    (is_interior ? interior_ : context_).push_back(voxel);
    ground_z += is_interior ? grid_.pillars()[pillar].ground_z : 0;
  });
  if (interior_.empty()) return std::nullopt;
  Region region =
      MakeRegion(box, ground_z / static_cast<double>(interior_.size()), Region::kMaxInteriorPoints);
  if (!sweep_.leveled.is_map) SampleRays(box, region);
  return region;
}

// The rays through and beside the box tell whether an edge of the points is the edge of the object
// or that of an occluder, and whether the box is solid.
void RegionExtractor::SampleRays(const Box& box, Region& region) {
  constexpr size_t kMaxPixels = 160;
  const auto range =
      static_cast<float>(std::sqrt(box.centre.x * box.centre.x + box.centre.y * box.centre.y));
  const Box outer = ExpandFootprint(box, 0.3 + 0.05 * box.size.x);
  if (BoxTester(outer).FootprintContains({})) return;
  const auto get_column = [](const Vec3& p) {
    return DepthImage::ComputeColumn(static_cast<float>(p.x), static_cast<float>(p.y));
  };
  const float center_column = get_column(box.centre);
  float min_offset = 0;
  float max_offset = 0;
  for (const Vec3& corner : outer.Corners()) {
    const float offset =
        std::remainder(get_column(corner) - center_column, float{DepthImage::kColumnCount});
    min_offset = std::min(min_offset, offset);
    max_offset = std::max(max_offset, offset);
  }
  const auto get_row = [&](double z) {
    return static_cast<int>(DepthImage::ComputeRow(static_cast<float>(z / range)));
  };
  const auto first_column = static_cast<int>(center_column + min_offset + DepthImage::kColumnCount);
  const auto column_count = static_cast<size_t>(max_offset - min_offset + 2);
  const int first_row = get_row(box.centre.z - box.size.z / 2 - 0.1);
  const size_t row_count = get_row(box.centre.z + box.size.z / 2 + 0.5) - first_row + 1;

  const YawRotation rotation(box.heading);
  const Vec3 sensor = rotation.ApplyInverse(box.centre * -1);
  rays_.clear();
  ForEachSampledIndex(column_count * row_count, kMaxPixels, [&](size_t i) {
    const auto ray = sweep_.depth_image.GetRay(first_column + static_cast<int>(i / row_count),
                                               first_row + static_cast<int>(i % row_count));
    if (!ray) return;
    // The slab method gives the interval of ranges in which the ray is over the outer footprint.
    const Vec3 direction{ray->x, ray->y, ray->slope};
    const Vec3 local = rotation.ApplyInverse(direction);
    const double x_half = outer.size.x / 2 / (std::abs(local.x) + 1e-9);
    const double y_half = outer.size.y / 2 / (std::abs(local.y) + 1e-9);
    const double x_middle = -sensor.x / std::copysign(std::abs(local.x) + 1e-9, local.x);
    const double y_middle = -sensor.y / std::copysign(std::abs(local.y) + 1e-9, local.y);
    const double entry = std::max(x_middle - x_half, y_middle - y_half);
    const double exit = std::min(x_middle + x_half, y_middle + y_half);
    const double middle = (entry + exit) / 2;
    if (entry > exit || (ray->range > entry && ray->range < middle + 0.3)) return;
    rays_.push_back(MakeRegionPoint(
        region.frame, direction * middle,
        ray->range > middle ? RegionPoint::Kind::kFree : RegionPoint::Kind::kOccluded));
  });
  ForEachSampledIndex(rays_.size(), Region::kMaxRayPoints,
                      [&](size_t i) { region.points.push_back(rays_[i]); });
}

}  // namespace anyview
