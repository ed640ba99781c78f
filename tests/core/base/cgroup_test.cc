#include "core/base/cgroup.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <string>

namespace anyview {
namespace {

std::optional<double> ReadQuotaFromFiles(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = ::testing::TempDir() + "cgroup-" + std::to_string(getpid());
  for (const auto& [path, contents] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << contents << '\n';
  }
  const std::optional<double> quota = ReadCgroupCpuQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CgroupTest, V2QuotaIsMinimumOverAncestors) {
  std::map<std::string, std::string> files = {
      {"proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"},
      {"proc/self/cgroup", "0::/pod/container"},
      {"sys/fs/cgroup/pod/container/cpu.max", "max 100000"}};
  EXPECT_EQ(ReadQuotaFromFiles(files), std::nullopt);
  files["sys/fs/cgroup/pod/container/cpu.max"] = "400000 100000";
  EXPECT_EQ(ReadQuotaFromFiles(files), 4);
  files["sys/fs/cgroup/pod/cpu.max"] = "150000 100000";
  EXPECT_EQ(ReadQuotaFromFiles(files), 1.5);
  files["proc/self/cgroup"] = "0::/";
  files["sys/fs/cgroup/cpu.max"] = "25000 50000";
  EXPECT_EQ(ReadQuotaFromFiles(files), 0.5);
}

TEST(CgroupTest, V1QuotaIsReadFromContainerMount) {
  std::map<std::string, std::string> files = {
      {"proc/self/mountinfo",
       "36 27 0:32 /docker/a /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
       "37 27 0:33 /docker/a /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct"},
      {"proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/docker/a"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "250000"}};
  EXPECT_EQ(ReadQuotaFromFiles(files), 2.5);
  files["sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us"] = "-1";
  EXPECT_EQ(ReadQuotaFromFiles(files), std::nullopt);
  EXPECT_EQ(ReadQuotaFromFiles({}), std::nullopt);
}

}  // namespace
}  // namespace anyview
