#include "server/capture/point_reservoir.h"

namespace anyview {

void PointReservoir::Add(const PointCloud& cloud) {
  if (cloud.points.empty()) return;
  has_intensity_ = has_intensity_ && !cloud.intensity.empty();
  if (!has_intensity_) sample_.intensity = {};
  if (cloud.pose) SetSensorPosition(sample_, cloud.pose->position);
  ForEachReturn(cloud, [&](size_t row, const Vec3& point) {
    if (++return_count_ <= kCapacity) {
      sample_.points.push_back(point);
      if (has_intensity_) sample_.intensity.push_back(cloud.intensity[row]);
    } else if (const size_t index = random_.SampleIndex(return_count_); index < kCapacity) {
      sample_.points[index] = point;
      if (has_intensity_) sample_.intensity[index] = cloud.intensity[row];
    }
  });
}

size_t PointReservoir::bytes() const {
  return sample_.points.capacity() * sizeof(Vec3) + sample_.intensity.capacity() * sizeof(float);
}

}  // namespace anyview
