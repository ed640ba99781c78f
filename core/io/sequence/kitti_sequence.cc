#include "core/io/sequence/kitti_sequence.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "core/io/sequence/box_conversion.h"
#include "core/io/text.h"

namespace anyview {
namespace {

using Matrix34 = Eigen::Matrix<double, 3, 4, Eigen::RowMajor>;

// Float32 x, y, z and reflectance.
constexpr size_t kKittiRecordSize = 16;

std::optional<std::filesystem::path> FindKittiRoot(const std::filesystem::path& directory) {
  std::error_code ignored;
  for (const std::filesystem::path& root : {directory, directory / "training"}) {
    if (std::filesystem::is_directory(root / "velodyne", ignored)) return root;
  }
  return std::nullopt;
}

// Parses the line "{key}: {row-major values}".
template <int kColumnCount>
absl::StatusOr<Eigen::Matrix<double, 3, kColumnCount>> ParseCalibrationMatrix(
    std::string_view text, std::string_view key) {
  LineReader lines(text);
  while (std::optional<std::string_view> line = lines.ReadContentLine()) {
    const std::string_view name = ConsumeToken(*line);
    if (name.substr(0, name.find(':')) != key) continue;
    Eigen::Matrix<double, 3, kColumnCount> matrix;
    for (int i = 0; i < 3 * kColumnCount; ++i)
      matrix(i / kColumnCount, i % kColumnCount) = ConsumeNumber(*line).value_or(kInfinity);
    if (matrix.allFinite() && line->empty()) return matrix;
    return InvalidArgumentError("line {}: {} must have {} finite numbers", lines.line_number(), key,
                                matrix.size());
  }
  return InvalidArgumentError("the calibration has no {}", key);
}

// `values` is a label row after its type: truncation, occlusion, alpha, the 2D box (4 values),
// height, width, length, the bottom centre (3 values), rotation_y and an optional score.
absl::StatusOr<Box> ParseKittiBox(std::string_view values, const KittiCalibration& calibration) {
  std::array<double, 14> numbers{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    const std::string_view token = ConsumeToken(values);
    const std::optional<double> number = ParseNumber(token);
    if (!number) {
      return InvalidArgumentError("field {} of 15 must be a number, got '{}'", i + 2,
                                  MakeExcerpt(token));
    }
    numbers[i] = *number;
  }
  const Vec3 size{numbers[9], numbers[8], numbers[7]};
  const double rotation_y = numbers[13];
  // The camera's y axis points down.
  const Eigen::Map<const Matrix34> to_lidar(calibration.camera_to_lidar.data());
  const Eigen::Vector3d center =
      to_lidar * Eigen::Vector4d(numbers[10], numbers[11] - size.z / 2, numbers[12], 1);
  const Eigen::Vector3d forward =
      to_lidar * Eigen::Vector4d(std::cos(rotation_y), 0, -std::sin(rotation_y), 0);
  return MakeCanonicalBox({center.x(), center.y(), center.z()}, size,
                          std::atan2(forward.y(), forward.x()));
}

absl::StatusOr<std::string> ReadKittiText(const std::filesystem::path& path) {
  const absl::StatusOr<MappedFile> bytes = MappedFile::Open(path);
  std::string storage;
  const absl::StatusOr<std::string_view> text =
      bytes.ok() ? DecodeText(bytes->view(), "", storage) : bytes.status();
  if (!text.ok()) return AnnotateStatus(path.string(), text.status());
  return std::string(*text);
}

absl::Status AddKittiLabels(const std::filesystem::path& root, SweepEntry& entry) {
  const std::filesystem::path file_name = entry.path.filename().replace_extension("txt");
  const std::filesystem::path calibration_path = root / "calib" / file_name;
  ASSIGN_OR_RETURN(const std::string calibration_text, ReadKittiText(calibration_path));
  const absl::StatusOr<KittiCalibration> calibration = ParseKittiCalibration(calibration_text);
  if (!calibration.ok()) return AnnotateStatus(calibration_path.string(), calibration.status());
  const std::filesystem::path label_path = root / "label_2" / file_name;
  ASSIGN_OR_RETURN(const std::string label_text, ReadKittiText(label_path));
  ASSIGN_OR_RETURN(entry.info.boxes, ParseKittiLabels(label_text, *calibration, label_path));
  entry.info.is_labeled = true;
  entry.info.labeled_azimuths = calibration->field_of_view;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<KittiCalibration> ParseKittiCalibration(std::string_view text) {
  ASSIGN_OR_RETURN(const auto projection, ParseCalibrationMatrix<4>(text, "P2"));
  ASSIGN_OR_RETURN(const auto rectification, ParseCalibrationMatrix<3>(text, "R0_rect"));
  ASSIGN_OR_RETURN(const auto extrinsics, ParseCalibrationMatrix<4>(text, "Tr_velo_to_cam"));
  const Matrix34 to_camera = rectification * extrinsics;
  const Eigen::Matrix3d rotation = to_camera.leftCols<3>();
  if (!(std::abs(rotation.determinant() - 1) <= 0.01)) {
    return InvalidArgumentError(
        "R0_rect * Tr_velo_to_cam must be a rotation, got determinant {:.3g}",
        rotation.determinant());
  }
  const double focal_length = projection(0, 0);
  const double principal_x = projection(0, 2);
  if (focal_length <= 0 || principal_x <= 0) {
    return InvalidArgumentError("P2's focal length ({}) and principal point ({}) must be positive",
                                focal_length, principal_x);
  }
  const Eigen::Matrix3d inverse = rotation.inverse();
  KittiCalibration calibration;
  Eigen::Map<Matrix34>(calibration.camera_to_lidar.data()) << inverse, -inverse * to_camera.col(3);

  // The calibration has no image size, so the principal point is taken as the image's centre. The
  // margin excludes objects that the image border truncates, and covers the parallax between the
  // sensors: KITTI's half angle of 40.2° becomes 38°.
  constexpr double kBorderMargin = Radians(2.2);
  const double half_angle = std::max(0.0, std::atan(principal_x / focal_length) - kBorderMargin);
  const double optical_axis = std::atan2(inverse(1, 2), inverse(0, 2));
  calibration.field_of_view = {optical_axis - half_angle, optical_axis + half_angle};
  return calibration;
}

absl::StatusOr<std::vector<LabeledBox>> ParseKittiLabels(std::string_view text,
                                                         const KittiCalibration& calibration,
                                                         const std::string& file_name) {
  std::vector<LabeledBox> boxes;
  LineReader lines(text);
  while (std::optional<std::string_view> line = lines.ReadContentLine()) {
    const std::string label = ToLower(ConsumeToken(*line));
    if (label == "dontcare") continue;
    const std::string source = fmt::format("{}: line {}", file_name, lines.line_number());
    if (!IsUtf8(label))
      return InvalidArgumentError("{}: label '{}' is not UTF-8", source, MakeExcerpt(label));
    const absl::StatusOr<Box> box = ParseKittiBox(*line, calibration);
    if (!box.ok()) return AnnotateStatus(source, box.status());
    boxes.push_back({.label = NormalizeUnicode(label), .box = *box, .source = source});
  }
  return boxes;
}

bool IsKittiSequence(const std::filesystem::path& directory) {
  return FindKittiRoot(directory).has_value();
}

absl::StatusOr<std::vector<SweepEntry>> ListKittiSequence(const std::filesystem::path& directory) {
  const std::filesystem::path root = FindKittiRoot(directory).value_or(directory);
  std::error_code ignored;
  const bool has_labels = std::filesystem::is_directory(root / "label_2", ignored);
  const auto is_bin = [](const std::filesystem::path& path) {
    return GetLowercaseExtension(path) == "bin";
  };
  std::vector<SweepEntry> entries;
  for (const std::filesystem::path& file : ListFiles(root / "velodyne", is_bin)) {
    entries.push_back({.path = file, .info = {.name = file.string()}, .stride = kKittiRecordSize});
    if (has_labels) RETURN_IF_ERROR(AddKittiLabels(root, entries.back()));
  }
  if (entries.empty())
    return InvalidArgumentError("{} contains no .bin files", (root / "velodyne").string());
  return entries;
}

}  // namespace anyview
