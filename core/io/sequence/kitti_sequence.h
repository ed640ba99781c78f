#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/io/sequence/sequence.h"

// The layout of KITTI's object benchmark: velodyne/N.bin, label_2/N.txt and calib/N.txt, in the
// directory itself or in its subdirectory "training". Without label_2 the sweeps are unlabelled.
namespace anyview {

bool IsKittiSequence(const std::filesystem::path& directory);

absl::StatusOr<std::vector<SweepEntry>> ListKittiSequence(const std::filesystem::path& directory);

struct KittiCalibration {
  // The row-major 3x4 transform from the rectified camera frame to the lidar's frame.
  std::array<double, 12> camera_to_lidar{};
  // The horizontal field of view of the left color camera, in which objects are labelled.
  AzimuthRange field_of_view;
};

// Accepts untrusted `text`.
absl::StatusOr<KittiCalibration> ParseKittiCalibration(std::string_view text);

// Returns the boxes in the lidar's frame, with lower-case labels and without DontCare rows.
// Accepts untrusted `text`. `file_name` is used for LabeledBox::source and in error messages.
absl::StatusOr<std::vector<LabeledBox>> ParseKittiLabels(std::string_view text,
                                                         const KittiCalibration& calibration,
                                                         const std::string& file_name);

}  // namespace anyview
