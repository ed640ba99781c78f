#pragma once

#include <filesystem>
#include <memory>

#include "core/io/recording/message_source.h"

namespace anyview {

// Reads a .db3 file of rosbag2, without modifying it. `is_truncated` says that the file is shorter
// than its header declares. Its size must be a multiple of the page size: SQLite reads the missing
// part of a page as zeros, which would pass as data.
absl::StatusOr<std::unique_ptr<MessageSource>> OpenSqliteSource(const std::filesystem::path& path,
                                                                bool is_truncated);

}  // namespace anyview
