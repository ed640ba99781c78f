#include "core/io/cloud/shape_file.h"

#include <algorithm>
#include <array>

#include "core/base/status_macros.h"
#include "core/io/cloud/formats/readers.h"
#include "core/io/cloud/gzip.h"
#include "core/io/files.h"
#include "core/io/text.h"

namespace anyview {
namespace {

struct FileFormat {
  std::string_view extensions;  // Space-separated. The first is the format's name.
  std::string_view magic;
  bool is_text;
  absl::StatusOr<ShapeFile> (*read)(const ReaderInput& input);
  std::string_view error_message;  // Set if `read` is null.

  std::string_view name() const { return extensions.substr(0, extensions.find(' ')); }
  bool HasExtension(std::string_view extension) const {
    std::string_view remaining = extensions;
    while (!remaining.empty()) {
      if (ConsumeToken(remaining) == extension) return true;
    }
    return false;
  }
};

constexpr size_t kMaxDecompressedBytes = size_t{1} << 31;
constexpr std::string_view kModelMagic{"ANYVIEW\0", 8};
constexpr std::string_view kArchiveMessage =
    "gzip is the only supported compression: extract the file first";
constexpr std::string_view kCadModelMessage =
    "the file is a CAD model, not a mesh: export it from your CAD tool as STL, OBJ or glTF";

constexpr std::string_view kRecordingMessage =
    "the file is a recording: pass its path to inspect, find or track, or extract its sweeps with "
    "convert";
constexpr std::string_view kPacketCaptureMessage =
    "the file is a pcap capture of raw packets: decode it with the sensor's driver "
    "(velodyne_driver with velodyne_pointcloud, ouster_ros, HesaiLidar_ROS_2.0 or rslidar_sdk) and "
    "record the PointCloud2 topic, or export point files with ouster-cli or LidarView";

constexpr std::array kFormats = {
    FileFormat{"text csv tsv txt xyz xyzn xyzi xyzrgb asc", "", true, ReadDelimited},
    FileFormat{"pts", "", true, ReadPts},
    FileFormat{"ply", "ply", true, ReadPly},
    FileFormat{"pcd", "# .PCD", true, ReadPcd},
    FileFormat{"las laz", "LASF", false, ReadLas},
    FileFormat{"npy", "\x93NUMPY", false, ReadNpy},
    FileFormat{"bin", "", false, ReadBin},
    FileFormat{"off", "OFF", true, ReadOff},
    FileFormat{"obj", "", true, ReadObj},
    FileFormat{"stl", "solid ", false, ReadStl},
    FileFormat{"gltf glb", "glTF", false, ReadGltf},
    FileFormat{"step stp", "ISO-10303-21", false, nullptr, kCadModelMessage},
    FileFormat{"iges igs", "", false, nullptr, kCadModelMessage},
    FileFormat{"e57", "ASTM-E57", false, nullptr,
               "E57 is not supported: export it as LAS, PLY or XYZ, with CloudCompare or PDAL for "
               "example"},
    FileFormat{"ptx", "", false, nullptr, "PTX is not supported: export it as PTS, LAS or PLY"},
    FileFormat{"npz", "", false, nullptr,
               "NPZ archives are not supported: save the point array with numpy.save"},
    FileFormat{"xlsx", "", false, nullptr, "workbooks are not supported: save the sheet as CSV"},
    FileFormat{"", kModelMagic, false, nullptr, "the file is a model, not points"},
    FileFormat{"", "\x89MCAP", false, nullptr, kRecordingMessage},
    FileFormat{"", "#ROSBAG V", false, nullptr, kRecordingMessage},
    // Microseconds and nanoseconds, in both byte orders, and pcapng.
    FileFormat{"", "\xd4\xc3\xb2\xa1", false, nullptr, kPacketCaptureMessage},
    FileFormat{"", "\xa1\xb2\xc3\xd4", false, nullptr, kPacketCaptureMessage},
    FileFormat{"", "\x4d\x3c\xb2\xa1", false, nullptr, kPacketCaptureMessage},
    FileFormat{"", "\xa1\xb2\x3c\x4d", false, nullptr, kPacketCaptureMessage},
    FileFormat{"", "\x0a\x0d\x0d\x0a", false, nullptr, kPacketCaptureMessage},
    FileFormat{"", "PK\x03\x04", false, nullptr, kArchiveMessage},
    FileFormat{"", "\x28\xb5\x2f\xfd", false, nullptr, kArchiveMessage},  // Zstandard
    FileFormat{"", "\xfd\x37zXZ", false, nullptr, kArchiveMessage},
    FileFormat{"", "BZh", false, nullptr, kArchiveMessage},
};

const FileFormat* FindFormatByExtension(std::string_view extension) {
  const auto* found = std::ranges::find_if(
      kFormats, [&](const FileFormat& f) { return f.HasExtension(extension); });
  return found == kFormats.end() ? nullptr : found;
}

// Uses the magic number if the extension is unknown, or is that of delimited text or .bin.
const FileFormat* DetectFormat(std::string_view bytes, const std::filesystem::path& path) {
  const FileFormat* extension_format = FindFormatByExtension(GetLowercaseExtension(path));
  if (extension_format != nullptr && extension_format != kFormats.data() &&
      extension_format->name() != "bin")
    return extension_format;
  for (const FileFormat& format : kFormats) {
    if (format.magic.empty() || !bytes.starts_with(format.magic)) continue;
    // A table's title or a float32 may also start with "OFF", "ply" or "solid".
    const std::string_view next_byte = bytes.substr(format.magic.size(), 1);
    const bool is_short_magic = format.magic.size() == 3 || format.name() == "stl";
    if (extension_format == nullptr || !is_short_magic ||
        (extension_format->is_text && (next_byte == "\n" || next_byte == "\r")))
      return &format;
  }
  if (extension_format == nullptr && bytes.starts_with("VERSION "))
    return FindFormatByExtension("pcd");
  return extension_format == nullptr ? kFormats.data() : extension_format;
}

// A proper rotation, so handedness is preserved.
Vec3 RotateToZUp(const Vec3& p, const UpAxis& up) {
  const double sign = up.negative ? -1 : 1;
  if (up.axis == 0) return {-sign * p.z, p.y, sign * p.x};
  if (up.axis == 1) return {p.x, -sign * p.z, sign * p.y};
  return {p.x, sign * p.y, sign * p.z};
}

// "a.csv.gz" becomes "a.csv".
std::filesystem::path RemoveGzipExtension(std::filesystem::path path) {
  if (GetLowercaseExtension(path) == "gz") path.replace_extension();
  return path;
}

absl::StatusOr<ShapeFile> ParseUncompressedFile(std::string_view bytes,
                                                const std::filesystem::path& path,
                                                const ReadOptions& options) {
  const FileFormat* format = options.format.empty()
                                 ? DetectFormat(bytes, path)
                                 : FindFormatByExtension(ToLower(options.format));
  if (format == nullptr) {
    return InvalidArgumentError("'{}' is not a format: use an extension, such as ply, csv or bin",
                                options.format);
  }
  if (format->magic == kModelMagic)
    return MakeError(reason::kUnexpectedModelFile, "{}", format->error_message);
  if (format->read == nullptr) return InvalidArgumentError("{}", format->error_message);
  if (bytes.empty()) return MakeError(reason::kEmptyCloud, "the file is empty");
  std::string storage;
  if (format->is_text) {
    // options.encoding applies to delimited text only: other formats may contain binary data.
    ASSIGN_OR_RETURN(bytes,
                     DecodeText(bytes, format == kFormats.data() ? options.encoding : "", storage));
  }
  ASSIGN_OR_RETURN(ShapeFile file, format->read({bytes, path, options}));
  file.format = format->name();
  return file;
}

}  // namespace

bool HasShapeExtension(const std::filesystem::path& path) {
  const FileFormat* format =
      FindFormatByExtension(GetLowercaseExtension(RemoveGzipExtension(path)));
  return format != nullptr && format->name() != "xlsx";
}

absl::StatusOr<ShapeFile> ParseShapeFile(std::string_view bytes, const std::filesystem::path& path,
                                         const ReadOptions& options) {
  const std::filesystem::path uncompressed_path = RemoveGzipExtension(path);
  if (!HasGzipMagic(bytes)) return ParseUncompressedFile(bytes, uncompressed_path, options);
  const absl::StatusOr<std::string> content = DecompressGzip(bytes, kMaxDecompressedBytes);
  if (content.ok()) return ParseUncompressedFile(*content, uncompressed_path, options);
  // The first float32 of a .bin file can equal the gzip magic number.
  if (GetLowercaseExtension(path) == "bin") return ParseUncompressedFile(bytes, path, options);
  return content.status();
}

absl::StatusOr<ShapeFile> ReadShapeFile(const std::filesystem::path& path,
                                        const ReadOptions& options) {
  ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  return ParseShapeFile(file.view(), path, options);
}

Shape ApplyReadOptions(ShapeFile file, const ReadOptions& options) {
  constexpr Vec3 kMeters{1, 1, 1};
  const Vec3 units = options.unit ? kMeters * *options.unit : file.units.value_or(kMeters);
  const UpAxis up = options.up.value_or(file.up.value_or(UpAxis{}));
  PointCloud& cloud = file.shape.cloud;
  if (units != kMeters || up != UpAxis{}) {
    for (Vec3& p : cloud.points) p = RotateToZUp({p.x * units.x, p.y * units.y, p.z * units.z}, up);
    if (cloud.single_precision) RoundToFloats(cloud);
  }
  cloud.pose = options.pose;
  if (options.sensor) SetSensorPosition(cloud, *options.sensor);
  return std::move(file.shape);
}

absl::StatusOr<Shape> ReadShape(const std::filesystem::path& path, const ReadOptions& options) {
  ASSIGN_OR_RETURN(ShapeFile file, ReadShapeFile(path, options));
  return ApplyReadOptions(std::move(file), options);
}

}  // namespace anyview
