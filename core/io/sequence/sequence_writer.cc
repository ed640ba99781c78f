#include "core/io/sequence/sequence_writer.h"

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/cloud_writer.h"
#include "core/io/csv.h"
#include "core/io/files.h"

namespace anyview {
namespace {

std::string FormatPoseCells(const std::optional<Pose>& pose) {
  if (!pose) return ",,,,,,";
  const auto& [p, q] = *pose;
  return fmt::format("{},{},{},{},{},{},{}", p.x, p.y, p.z, q.x, q.y, q.z, q.w);
}

absl::Status WriteFloatRecords(const std::filesystem::path& path, const PointCloud& cloud) {
  std::vector<float> records;
  records.reserve(4 * cloud.size());
  for (size_t i = 0; i < cloud.size(); ++i) {
    const Vec3 point = cloud.points[i] + cloud.origin;
    for (const double coordinate : {point.x, point.y, point.z}) records.push_back(coordinate);
    records.push_back(cloud.intensity.empty() ? 0 : cloud.intensity[i]);
  }
  return WriteFile(path,
                   {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(float)});
}

}  // namespace

absl::Status SequenceWriter::WriteSweep(size_t index, const LabeledSweep& sweep,
                                        std::span<const size_t> point_counts) {
  const auto& [info, cloud] = sweep;
  if (index >= rows_.size())
    return InvalidArgumentError("index {} must be below sweep_count {}", index, rows_.size());
  if (point_counts.size() != info.boxes.size()) {
    return InvalidArgumentError("point_counts has {} values for {} boxes", point_counts.size(),
                                info.boxes.size());
  }
  RETURN_IF_ERROR(Validate(cloud));
  const bool is_ply = format_ == SweepFileFormat::kPly;
  const std::string path = fmt::format("sweeps/{:06}.{}", index, is_ply ? "ply" : "bin");
  RETURN_IF_ERROR(is_ply ? WriteCloud(directory_ / path, cloud)
                         : WriteFloatRecords(directory_ / path, cloud));
  CsvRows rows{fmt::format("{},{},{},{:d}\n", path,
                           info.timestamp ? fmt::to_string(*info.timestamp) : "",
                           FormatPoseCells(info.pose), info.is_labeled)};
  for (size_t i = 0; i < info.boxes.size(); ++i) {
    const LabeledBox& labeled = info.boxes[i];
    const auto& [center, size, heading] = labeled.box;
    rows.boxes +=
        fmt::format("{},{},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f},{:.3f},{:.4f},{},{}\n", path,
                    EscapeCsvCell(labeled.label), center.x, center.y, center.z, size.x, size.y,
                    size.z, heading, EscapeCsvCell(labeled.track), point_counts[i]);
  }
  rows_[index] = std::move(rows);
  return absl::OkStatus();
}

absl::Status SequenceWriter::Finish() const {
  std::string sweeps = "path,timestamp,x,y,z,qx,qy,qz,qw,labelled\n";
  std::string boxes = "path,label,x,y,z,length,width,height,yaw,track,point_count\n";
  for (size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].sweep.empty()) return InvalidArgumentError("sweep {} was not written", i);
    sweeps += rows_[i].sweep;
    boxes += rows_[i].boxes;
  }
  RETURN_IF_ERROR(WriteFile(directory_ / "boxes.csv", boxes));
  return WriteFile(directory_ / "sweeps.csv", sweeps);
}

}  // namespace anyview
