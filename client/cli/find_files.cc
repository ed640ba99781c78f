#include "client/cli/find_files.h"

#include <algorithm>
#include <set>

#include "client/cli/console.h"
#include "client/cli/report/scene_picture.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/cloud_writer.h"
#include "core/io/control_characters.h"
#include "core/io/files.h"

namespace anyview::cli {
namespace {

namespace fs = std::filesystem;

// Returns the first of base, base-2, base-3, ... that satisfies `is_available`.
std::string FindAvailableName(const std::string& base, const auto& is_available) {
  std::string name = base;
  for (int i = 2; !is_available(name); ++i) name = fmt::format("{}-{}", base, i);
  return name;
}

std::string SanitizeFileName(std::string_view text) {
  std::string name = ReplaceControlCharacters(text, '_');
  std::ranges::replace(name, '/', '_');
  return name;
}

bool IsOneOutputFile(const fs::path& output) {
  const std::string extension = GetLowercaseExtension(output);
  return extension == "png" || CanWriteCloud(extension);
}

// Whether `path` exists with contents other than `bytes`.
bool HasOtherContents(const fs::path& path, const std::string& bytes) {
  std::error_code ignored;
  const fs::path resolved = ResolveFuturePath(path);
  return fs::exists(resolved, ignored) && ReadFile(resolved, bytes.size()).value_or("") != bytes;
}

}  // namespace

absl::StatusOr<FindFiles> FindFiles::Create(const FindArguments& arguments,
                                            std::span<const SweepEntry> entries, FileGuard& guard) {
  const std::string& output = arguments.output_path;
  if (IsOneOutputFile(output) && (entries.size() > 1 || entries.front().is_recording)) {
    return InvalidArgumentError(
        "--out {} is one file, but there are {} sweeps: give a directory", output,
        entries.size() > 1 ? std::to_string(entries.size()) : "a recording's");
  }
  if (!arguments.crops.empty() || !output.empty()) ContinueAfterPrintFailure();
  FindFiles files(arguments, guard);
  std::set<std::string> stems;
  for (const SweepEntry& entry : entries) {
    SweepPaths& paths = files.sweep_paths_.emplace_back();
    // A bag's directory may be given as "." or with a trailing slash.
    const fs::path path = entry.is_recording && !entry.path.has_extension()
                              ? ResolveFuturePath(entry.path)
                              : entry.path;
    paths.stem =
        FindAvailableName(path == "-" ? "sweep" : SanitizeFileName(path.stem().string()),
                          [&](const std::string& name) { return stems.insert(name).second; });
    if (entry.is_recording) continue;
    ASSIGN_OR_RETURN(paths, files.ReservePaths(paths.stem));
  }
  return files;
}

absl::StatusOr<FindFiles::SweepPaths> FindFiles::ReservePaths(std::string stem) const {
  SweepPaths paths{.stem = std::move(stem)};
  const fs::path output = arguments_->output_path;
  if (IsOneOutputFile(output)) {
    const bool is_image = GetLowercaseExtension(output) == "png";
    paths.cloud = is_image ? fs::path(output).replace_extension("ply") : output;
    paths.image = is_image ? output : fs::path(output).replace_extension("png");
    RETURN_IF_ERROR(guard_->AddOutput("--out", output));
    RETURN_IF_ERROR(guard_->AddSideOutput("--out", is_image ? paths.cloud : paths.image, output));
  } else if (!output.empty()) {
    paths.cloud = output / (paths.stem + "-found.ply");
    paths.image = output / (paths.stem + "-found.png");
    RETURN_IF_ERROR(guard_->AddOutput("--out", paths.cloud));
    RETURN_IF_ERROR(guard_->AddOutput("--out", paths.image));
  }
  return paths;
}

absl::Status FindFiles::Write(const SweepPosition& position, const PointCloud& sweep,
                              const Findings& findings) const {
  SweepPaths paths = sweep_paths_[position.entry_index];
  if (position.recording_index) {
    ASSIGN_OR_RETURN(paths,
                     ReservePaths(fmt::format("{}-{:06}", paths.stem, *position.recording_index)));
  }
  absl::Status status;
  if (!paths.cloud.empty()) status.Update(WriteOverview(paths, sweep, findings));
  if (!arguments_->crops.empty()) status.Update(WriteCrops(paths.stem, sweep, findings));
  return status;
}

absl::Status FindFiles::WriteOverview(const SweepPaths& paths, const PointCloud& sweep,
                                      const Findings& findings) const {
  PointCloud leveled = sweep;
  leveled.pose = findings.scene.pose;
  const std::vector<Color> colors = ComputePointColors(sweep.size(), findings);
  ASSIGN_OR_RETURN(const std::string bytes,
                   EncodeCloud(leveled, GetLowercaseExtension(paths.cloud), {.colors = colors}));
  // An image can be drawn again, but a cloud that the user did not name may be the only copy.
  if (paths.image == arguments_->output_path && HasOtherContents(paths.cloud, bytes)) {
    return InvalidArgumentError(
        "--out {0} also writes {1}, and would replace the existing file: pass --out {1} to replace "
        "both",
        paths.image.string(), paths.cloud.string());
  }
  RETURN_IF_ERROR(WriteFile(paths.cloud, bytes));
  ASSIGN_OR_RETURN(const Image image, DrawScene(sweep, findings));
  return WriteFile(paths.image, image.EncodePng());
}

// A crop never replaces a file with other contents, so it needs no FileGuard.
absl::Status FindFiles::WriteCrops(const std::string& stem, const PointCloud& sweep,
                                   const Findings& findings) const {
  const Scene& scene = findings.scene;
  const auto get_path = [&](const std::string& name) {
    return fs::path(arguments_->crops) / (name + ".ply");
  };
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    const bool is_known = i < findings.verdicts.size() && !findings.verdicts[i].unknown;
    const std::string label = is_known ? SanitizeFileName(findings.verdicts[i].label()) : "unknown";
    ASSIGN_OR_RETURN(const std::string bytes,
                     EncodeCloud(Crop(sweep, scene.pose, scene.clusters[i].rows), "ply"));

    const std::string name = FindAvailableName(
        fmt::format("{}-{:03}-{}", stem, i + 1, label), [&](const std::string& candidate) {
          return !HasOtherContents(get_path(candidate), bytes);
        });
    RETURN_IF_ERROR(WriteFile(get_path(name), bytes));
  }
  return absl::OkStatus();
}

}  // namespace anyview::cli
