#pragma once

#include <array>
#include <cmath>

#include "core/cloud/pose.h"

namespace anyview {

// A rotation about the z axis.
class YawRotation {
 public:
  explicit YawRotation(double radians) : cosine_(std::cos(radians)), sine_(std::sin(radians)) {}

  Vec3 operator()(const Vec3& p) const {
    return {cosine_ * p.x - sine_ * p.y, cosine_ * p.y + sine_ * p.x, p.z};
  }
  Vec3 ApplyInverse(const Vec3& p) const {
    return {cosine_ * p.x + sine_ * p.y, cosine_ * p.y - sine_ * p.x, p.z};
  }

 private:
  double cosine_;
  double sine_;
};

// An upright oriented box.
struct Box {
  Vec3 centre;
  Vec3 size;           // Length, width and height. The length is at least the width.
  double heading = 0;  // Of the length, in radians from x towards y; from -π/2 to π/2.

  // The footprint's corners in counter-clockwise order, at the height of the centre.
  std::array<Vec3, 4> Corners() const;

  bool operator==(const Box&) const = default;
};

// Returns the same solid with size.x >= size.y and the heading in [-π/2, π/2].
Box NormalizeBox(Box box);

// Moves the centre and the heading by `pose`. The box stays upright, so `pose` should have little
// tilt.
Box TransformBox(const Box& box, const Pose& pose);

// Returns `box` with `margin` added on each of its four sides. Its height is unchanged.
inline Box ExpandFootprint(Box box, double margin) {
  box.size = box.size + Vec3{2 * margin, 2 * margin, 0};
  return box;
}

// Point-in-box tests against one box.
class BoxTester {
 public:
  explicit BoxTester(const Box& box)
      : center_(box.centre), half_size_(box.size * 0.5), rotation_(box.heading) {}

  bool FootprintContains(const Vec3& point) const {
    const Vec3 p = rotation_.ApplyInverse(point - center_);
    return std::abs(p.x) <= half_size_.x && std::abs(p.y) <= half_size_.y;
  }
  bool Contains(const Vec3& point) const {
    return std::abs(point.z - center_.z) <= half_size_.z && FootprintContains(point);
  }

 private:
  Vec3 center_;
  Vec3 half_size_;
  YawRotation rotation_;
};

// Returns the area of the intersection of the two footprints.
double ComputeFootprintOverlap(const Box& a, const Box& b);

// Returns the intersection over union of the two footprints, or 0 if they do not overlap.
double ComputeFootprintIou(const Box& a, const Box& b);

}  // namespace anyview
