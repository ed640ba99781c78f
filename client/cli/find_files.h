#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/file_guard.h"
#include "core/io/sequence/sequence.h"
#include "core/recognize/find.h"

namespace anyview::cli {

// Writes the files of `find --out` and `--crops`.
class FindFiles {
 public:
  // Chooses the output paths of every sweep. Fails if one would replace an input of `guard`, which
  // must outlive the result. For the sweeps of a recording, Write makes that check.
  static absl::StatusOr<FindFiles> Create(const FindArguments& arguments,
                                          std::span<const SweepEntry> entries, FileGuard& guard);

  absl::Status Write(const SweepPosition& position, const PointCloud& sweep,
                     const Findings& findings) const;

 private:
  struct SweepPaths {
    std::string stem;  // Unique, even if sweeps in different directories have the same name.
    std::filesystem::path cloud;
    std::filesystem::path image;
  };

  FindFiles(const FindArguments& arguments, FileGuard& guard)
      : arguments_(&arguments), guard_(&guard) {}

  // Adds the paths to the guard.
  absl::StatusOr<SweepPaths> ReservePaths(std::string stem) const;

  absl::Status WriteOverview(const SweepPaths& paths, const PointCloud& sweep,
                             const Findings& findings) const;
  absl::Status WriteCrops(const std::string& stem, const PointCloud& sweep,
                          const Findings& findings) const;

  const FindArguments* arguments_;
  FileGuard* guard_;
  std::vector<SweepPaths> sweep_paths_;  // For each entry. A recording has only a stem.
};

}  // namespace anyview::cli
