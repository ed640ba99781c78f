#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "core/io/recording/message_source.h"

namespace anyview {

inline constexpr std::string_view kBagMetadataFileName = "metadata.yaml";

// Concatenates the files that the metadata.yaml of a ROS 2 bag lists, with one open at a time.
// Without that file, it takes the directory's recordings in natural order: a_2 before a_10.
absl::StatusOr<std::unique_ptr<MessageSource>> OpenBagDirectory(
    const std::filesystem::path& directory);

}  // namespace anyview
