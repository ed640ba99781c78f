#include "core/base/cgroup.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace anyview {
namespace {

bool ListsCpuController(const std::string& comma_separated) {
  return absl::StrContains("," + comma_separated + ",", ",cpu,");
}

// Lines of /proc/self/cgroup are "ID:CONTROLLERS:PATH". The v2 hierarchy lists no controllers.
std::filesystem::path ReadCgroupPath(const std::filesystem::path& root, bool is_v2) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() == 3 && (is_v2 ? fields[1].empty() : ListsCpuController(fields[1])))
      return fields[2];
  }
  return {};
}

// An unlimited cgroup has the quota "max" in v2 and -1 in v1.
std::optional<double> ReadDirectoryCpuQuota(const std::filesystem::path& directory, bool is_v2) {
  double quota = 0;
  double period = 0;
  if (is_v2) {
    std::ifstream(directory / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
    std::ifstream(directory / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

}  // namespace

std::optional<double> ReadCgroupCpuQuota(const std::filesystem::path& root) {
  std::optional<double> min_quota;
  std::ifstream mounts(root / "proc/self/mountinfo");
  // Each line is "ID PARENT DEVICE ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS".
  for (std::string line; std::getline(mounts, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    const bool is_v2 = type == "cgroup2";
    if (!is_v2 && (type != "cgroup" || !ListsCpuController(fields.back()))) continue;
    std::filesystem::path directory = root / std::filesystem::path(fields[4]).relative_path();
    // The leading "." selects the mount point itself, which is a container's own cgroup.
    for (const auto& component : "." / ReadCgroupPath(root, is_v2).lexically_relative(fields[3])) {
      if (component == "..") break;
      directory /= component;
      if (const std::optional<double> quota = ReadDirectoryCpuQuota(directory, is_v2))
        min_quota = std::min(*quota, min_quota.value_or(*quota));
    }
  }
  return min_quota;
}

}  // namespace anyview
