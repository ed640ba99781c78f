#pragma once

#include <filesystem>
#include <optional>

namespace anyview {

// Returns the smallest CPU bandwidth limit, in cores, of this process's cgroup (v1 or v2) and its
// visible ancestors, or nullopt if there is none. `root` is the directory that contains proc/.
std::optional<double> ReadCgroupCpuQuota(const std::filesystem::path& root = "/");

}  // namespace anyview
