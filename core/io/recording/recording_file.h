#pragma once

#include <filesystem>
#include <memory>

#include "core/io/recording/message_source.h"

namespace anyview {

// Whether the name ends in .mcap, .db3 or .bag, optionally followed by .zstd, .zst or .active.
bool HasRecordingExtension(const std::filesystem::path& path);

// Whether `path` is a regular file that starts with the magic number of a container.
bool HasRecordingMagic(const std::filesystem::path& path);

// Opens an MCAP file, a .db3 file or a ROS 1 bag, by its magic number. A file that is compressed as
// a whole with zstd is first decompressed to the temporary directory, as in rosbag2.
absl::StatusOr<std::unique_ptr<MessageSource>> OpenRecordingFile(const std::filesystem::path& path);

}  // namespace anyview
