#include "server/capture/captured_object.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/io/control_characters.h"

namespace anyview {
namespace {

// A label is also part of a file name, which is limited to 255 bytes.
constexpr size_t kMaxLabelDirectoryBytes = 128;

std::string MakeLabelDirectoryName(const std::string& label) {
  std::string name = ReplaceControlCharacters(label, '_');
  std::ranges::replace(name, '/', '_');
  if (name.empty() || name.starts_with('.')) name.insert(0, "_");
  size_t size = std::min(name.size(), kMaxLabelDirectoryBytes);
  while (size > 0 && (name[size] & 0xc0) == 0x80) --size;  // Skips UTF-8 continuation bytes.
  return name.substr(0, size);
}

double RoundScore(float score) { return std::round(score * 1e4) / 1e4; }

nlohmann::ordered_json MakeVectorJson(const Vec3& v) { return {v.x, v.y, v.z}; }

}  // namespace

std::string GetCaptureGroup(const Verdict& verdict, bool is_track) {
  if (!verdict.unknown) return MakeLabelDirectoryName(verdict.label());
  return fmt::format("{}/{}", kUnknownDirectoryName,
                     is_track ? "moving" : GetUnknownReasonName(verdict.unknown_reason));
}

std::string FormatCaptureJson(const CapturedObject& object) {
  const Verdict& verdict = object.verdict;
  nlohmann::ordered_json json = {
      {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", object.time, absl::UTCTimeZone())},
      {"method", object.method},
      {"client", object.client},
      {"model", verdict.model},
      {"model_version", verdict.model_version},
      {"label", verdict.label()},
      {"confidence", RoundScore(verdict.confidence())},
      {"unknown", verdict.unknown},
      {"points_used", verdict.points_used}};
  if (verdict.unknown) json["unknown_reason"] = GetUnknownReasonName(verdict.unknown_reason);
  if (verdict.views > 0) json["familiarity"] = RoundScore(verdict.familiarity);
  for (const auto& [label, probability] : verdict.ranking)
    json["ranking"].push_back({{"label", label}, {"probability", RoundScore(probability)}});
  if (object.detection_score) json["detection_score"] = RoundScore(*object.detection_score);
  if (const std::optional<Box>& box = object.estimated_box) {
    json["estimated_box"] = {{"centre", MakeVectorJson(box->centre)},
                             {"size", MakeVectorJson(box->size)},
                             {"heading", box->heading}};
  }
  if (object.points.pose) json["sensor"] = MakeVectorJson(object.points.pose->position);
  if (!object.session_id.empty()) json["session_id"] = object.session_id;
  if (object.track_id) json["track_id"] = *object.track_id;
  return EscapeControlCharacters(
             json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) +
         '\n';
}

}  // namespace anyview
