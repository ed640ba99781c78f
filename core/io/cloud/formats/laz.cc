#include "core/cloud/records.h"
#include "core/io/cloud/formats/las.h"
#include "core/io/cloud/formats/readers.h"

#ifdef ANYVIEW_HAS_LASZIP
#include <absl/cleanup/cleanup.h>
#include <laszip/laszip_api.h>

#include <sstream>
#endif

namespace anyview {

#ifdef ANYVIEW_HAS_LASZIP

absl::StatusOr<PointCloud> DecompressLaz(std::string_view bytes, uint64_t point_count,
                                         bool has_withheld_flag) {
  // laszip allocates memory for the counts in the header, so they are checked first. Even identical
  // points compress to more than 1/256 byte each.
  if (point_count / 256 > bytes.size() || ReadLittleEndian(bytes, 96, 4) > bytes.size() ||
      ReadLittleEndian(bytes, 100, 4) > bytes.size() / 54) {
    return InvalidArgumentError(
        "the file is truncated: {} bytes cannot hold the {} points that the header declares",
        bytes.size(), point_count);
  }
  std::istringstream stream{std::string(bytes)};
  laszip_POINTER reader = nullptr;
  laszip_create(&reader);
  const absl::Cleanup cleanup = [&] {
    laszip_close_reader(reader);
    laszip_destroy(reader);
  };
  laszip_BOOL is_compressed = 0;
  laszip_point* point = nullptr;
  if (laszip_open_reader_stream(reader, stream, &is_compressed) != 0 ||
      laszip_get_point_pointer(reader, &point) != 0) {
    laszip_CHAR* message = nullptr;
    laszip_get_error(reader, &message);
    return InvalidArgumentError("the LAZ file is truncated or corrupt: {}", message);
  }
  PointCloud cloud;
  while (cloud.size() < point_count) {
    if (laszip_read_point(reader) != 0)
      return TruncatedFileError("points", point_count, cloud.size());
    cloud.points.push_back({static_cast<double>(point->X), static_cast<double>(point->Y),
                            static_cast<double>(point->Z)});
    if (has_withheld_flag && point->withheld_flag != 0) cloud.points.back() = kWithheldPoint;
    cloud.intensity.push_back(point->intensity);
  }
  return cloud;
}

#else

absl::StatusOr<PointCloud> DecompressLaz(std::string_view /*bytes*/, uint64_t /*point_count*/,
                                         bool /*has_withheld_flag*/) {
  return InvalidArgumentError(
      "LAZ is not supported by this build: install laszip (from conda-forge) and rebuild with "
      "CMAKE_PREFIX_PATH set to its prefix, or convert the file to LAS");
}

#endif

}  // namespace anyview
