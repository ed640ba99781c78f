#include "client/python/native/array_cloud.h"

#include <bit>
#include <cstring>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "wire/conversions.h"

namespace anyview::python {
namespace {

static_assert(std::endian::native == std::endian::little, "_points.py makes little-endian arrays");

// NumPy arrays need not be aligned.
template <typename Scalar>
Scalar LoadUnaligned(const pybind11::buffer_info& array, ptrdiff_t byte_offset) {
  Scalar value;
  std::memcpy(&value, static_cast<const char*>(array.ptr) + byte_offset, sizeof(value));
  return value;
}

template <typename Scalar>
void CopyArrays(const pybind11::buffer_info& xyz,
                const std::optional<pybind11::buffer_info>& intensity, PointCloud& cloud) {
  const ptrdiff_t point_count = xyz.shape[0];
  const ptrdiff_t row_stride = xyz.strides[0];
  const ptrdiff_t column_stride = xyz.strides[1];
  cloud.points.reserve(point_count);
  for (ptrdiff_t i = 0; i < point_count; ++i) {
    cloud.points.push_back({LoadUnaligned<Scalar>(xyz, i * row_stride),
                            LoadUnaligned<Scalar>(xyz, i * row_stride + column_stride),
                            LoadUnaligned<Scalar>(xyz, i * row_stride + 2 * column_stride)});
  }
  if (!intensity) return;
  cloud.intensity.resize(point_count);
  for (ptrdiff_t i = 0; i < point_count; ++i) {
    cloud.intensity[i] =
        static_cast<float>(LoadUnaligned<Scalar>(*intensity, i * intensity->strides[0]));
  }
}

}  // namespace

ArrayCloud::ArrayCloud(pybind11::handle native_cloud) {
  const auto [xyz, intensity, serialized_transform] =
      native_cloud.cast<std::tuple<pybind11::buffer, pybind11::object, std::string>>();
  xyz_ = xyz.request();
  if (!intensity.is_none()) intensity_ = intensity.cast<pybind11::buffer>().request();
  serialized_transform_ = serialized_transform;
}

absl::StatusOr<PointCloud> ArrayCloud::Decode() const {
  const bool is_float32 = xyz_.itemsize == sizeof(float);
  const bool is_xyz_valid =
      xyz_.ndim == 2 && xyz_.shape[1] == 3 && (is_float32 || xyz_.itemsize == sizeof(double));
  v1::Points transform;
  if (!is_xyz_valid || !transform.ParseFromString(serialized_transform_) ||
      (intensity_ && (intensity_->ndim != 1 || intensity_->size != xyz_.shape[0] ||
                      intensity_->itemsize != xyz_.itemsize))) {
    return MakeError(reason::kBadLayout,
                     "expected N x 3 coordinates and N intensities of one floating-point type");
  }
  ASSIGN_OR_RETURN(PointCloud cloud, FromMessage(transform));
  cloud.single_precision = is_float32;
  (is_float32 ? CopyArrays<float> : CopyArrays<double>)(xyz_, intensity_, cloud);
  return cloud;
}

}  // namespace anyview::python
