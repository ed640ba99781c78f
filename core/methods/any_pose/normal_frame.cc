#include "core/methods/any_pose/normal_frame.h"

#include <algorithm>
#include <vector>

namespace anyview {
namespace {

using Normals = std::span<const WeightedNormal>;

constexpr size_t kCandidateCount = 48;
constexpr size_t kInitialAxisCount = 4;
constexpr int kHeadingCount = 8;
constexpr int kRefinementCount = 5;

// Returns cos^64 of the angle: 1 at 0 degrees, and 1/2 at 8 degrees.
double ComputeAgreement(double squared_cosine) {
  for (int i = 0; i < 5; ++i) squared_cosine *= squared_cosine;
  return squared_cosine;
}

Vec3 NormalizeVector(const Vec3& v) { return v * (1 / Length(v)); }

double ComputeSupport(Normals normals, const Vec3& axis) {
  double sum = 0;
  for (const auto& [direction, weight] : normals) {
    const double cosine = Dot(direction, axis);
    sum += weight *
           ComputeAgreement(std::max(cosine * cosine, 0.25));  // The clamp avoids slow denormals.
  }
  return sum;
}

// Returns up to kInitialAxisCount distinct directions, by descending support.
std::vector<Vec3> SelectInitialAxes(Normals normals) {
  std::vector<std::pair<double, size_t>> ranked(std::min(kCandidateCount, normals.size()));
  for (size_t i = 0; i < ranked.size(); ++i)
    ranked[i] = {-ComputeSupport(normals, normals[i].direction), i};
  std::ranges::sort(ranked);
  std::vector<Vec3> initial_axes;
  for (const auto& [support, i] : ranked) {
    const Vec3& axis = normals[i].direction;
    const auto is_parallel = [&](const Vec3& initial_axis) {
      return std::abs(Dot(initial_axis, axis)) > 0.99;
    };
    if (initial_axes.size() < kInitialAxisCount && std::ranges::none_of(initial_axes, is_parallel))
      initial_axes.push_back(axis);
  }
  return initial_axes;
}

// Grid search over the rotation about `axis`.
Frame FindBestFrameAboutAxis(const Vec3& axis, Normals normals) {
  const Vec3 u =
      NormalizeVector(Cross(axis, std::abs(axis.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
  Frame best;
  double max_support = -1;
  for (int i = 0; i < kHeadingCount; ++i) {
    const double heading = Radians(90.0 * i / kHeadingCount);
    const Vec3 second = u * std::cos(heading) + Cross(axis, u) * std::sin(heading);
    const Frame frame{axis, second, Cross(axis, second)};
    if (const double support =
            ComputeSupport(normals, frame[1]) + ComputeSupport(normals, frame[2]);
        support > max_support) {
      max_support = support;
      best = frame;
    }
  }
  return best;
}

// One Gauss-Newton step towards the normals that lie near an axis. Returns their support.
double RefineFrame(Frame& frame, Normals normals) {
  std::array<Vec3, 3> weighted_sums;
  std::array<double, 3> supports{};
  for (const auto& [direction, weight] : normals) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const double cosine = Dot(direction, frame[axis]);
      const double agreement = weight * ComputeAgreement(std::max(cosine * cosine, 0.25));
      weighted_sums[axis] = weighted_sums[axis] + direction * (agreement * cosine);
      supports[axis] += agreement;
    }
  }
  Vec3 rotation_vector;
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t a = (axis + 1) % 3;
    const size_t b = (axis + 2) % 3;
    const double gradient = Dot(weighted_sums[a], frame[b]) - Dot(weighted_sums[b], frame[a]);
    rotation_vector =
        rotation_vector + frame[axis] * (gradient / (supports[a] + supports[b] + 1e-3));
  }
  frame[0] = NormalizeVector(frame[0] + Cross(rotation_vector, frame[0]));
  frame[2] = NormalizeVector(Cross(frame[0], frame[1] + Cross(rotation_vector, frame[1])));
  frame[1] = Cross(frame[2], frame[0]);
  return supports[0] + supports[1] + supports[2];
}

}  // namespace

Frame EstimateNormalFrame(Normals normals) {
  // Coarse to fine: only the last two iterations use all normals.
  const Normals subset = normals.first(std::min<size_t>(normals.size(), 384));
  Frame best;
  double max_support = -1;
  for (const Vec3& initial_axis : SelectInitialAxes(subset)) {
    Frame frame = FindBestFrameAboutAxis(initial_axis, subset);
    double support = 0;
    for (int i = 0; i < kRefinementCount; ++i)
      support = RefineFrame(frame, i + 2 < kRefinementCount ? subset : normals);
    if (support > max_support) {
      max_support = support;
      best = frame;
    }
  }
  return best;
}

}  // namespace anyview
