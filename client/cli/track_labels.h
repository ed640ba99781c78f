#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "client/cli/track_log.h"

// The labels of tracks: see docs/labelling.md.
namespace anyview::cli {

// A track with this label is not an object of any class. See also kIgnoreLabel.
inline constexpr std::string_view kClutterLabel = "clutter";

// Returns the label of a track that has no decision: its class, or kIgnoreLabel if it is unknown or
// doubtful.
std::string GetDefaultLabel(const TrackSummary& summary);

// Returns the CSV cells first_sweep, first_x and first_y. They identify a track in another run, in
// which its id may belong to another object.
std::string FormatTrackStart(const TrackSummary& summary);

// A user's decisions, from a CSV file with the columns track_id and label, and optionally those of
// FormatTrackStart.
class TrackLabels {
 public:
  // A label that differs from one of `class_labels`, or from an earlier row's, only by case takes
  // that spelling. A row with an empty label is no decision.
  static absl::StatusOr<TrackLabels> Read(const std::string& path, const std::string& encoding,
                                          std::span<const std::string> class_labels);

  // Fails if a decision is about a track that `log` lacks or that starts elsewhere, as
  // happens if the decisions were made on other inputs, or with another model or masks.
  absl::Status CheckMatches(const TrackLog& log) const;

  bool HasDecision(uint64_t track_id) const { return decisions_.contains(track_id); }
  // Returns the decision, or else the default label.
  std::string GetLabel(const TrackSummary& summary) const;

  // Returns one row for each track, in a form that Read accepts.
  std::string FormatTracksCsv(const TrackLog& log) const;

 private:
  struct Decision {
    std::string label;
    std::array<std::optional<double>, 3> start;  // first_sweep, first_x and first_y.
    size_t line_number = 0;
  };

  absl::Status Parse(std::string_view text, std::span<const std::string> class_labels);

  std::string path_;
  std::map<uint64_t, Decision> decisions_;
};

}  // namespace anyview::cli
