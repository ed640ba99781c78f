#include "client/cli/hints.h"

#include <fmt/format.h>

#include <string_view>

#include "core/base/errors.h"

namespace anyview::cli {
namespace {

struct ReasonHint {
  std::string_view reason;  // Reason::name, which may be declared beside the code that raises it.
  std::string_view hint;
};

constexpr ReasonHint kReasonHints[] = {
    // Reading files.
    {"UNKNOWN_COLUMNS", "name the columns with --columns, as in --columns _,x,y,z,intensity"},
    {"UNKNOWN_DECIMAL_MARK", "set the decimal mark with --decimal"},
    {"BAD_NUMBER", "see --decimal and --columns"},
    {"UNKNOWN_STRIDE", "set the record size in bytes with --stride, and its fields with --columns"},
    {"UNKNOWN_UNIT", "set the unit with --units"},
    {"BAD_ENCODING", "set the encoding with --encoding, as in --encoding windows-1252"},
    {"UNKNOWN_FORMAT", "set the format with --format, or the text encoding with --encoding"},
    {"UNEXPECTED_MODEL_FILE", "pass it as --model, or to `anyview models`"},

    // Recordings.
    {"AMBIGUOUS_TOPIC", "select one with --topic"},
    {"MISSING_TRANSFORM", "see --frame, --odometry and --no-poses"},

    // Classification and detection.
    {"WRONG_SCALE", "see --units"},
    {"TOO_FEW_POINTS", "if the points are not in metres, see --units"},
    {"MISSING_POSE", "see --pose and --sensor"},

    // Evaluation.
    {"NO_TARGETS", "see --target-points, --target-range and the --labelled options"},
    {"NOTHING_TO_HOLD_OUT", "test a trained model on other files with --model"},

    // Training.
    {"IMPLAUSIBLE_CLASS_SIZE",
     "set the files' unit with --units or a manifest's units column, or change --lattice"},
    {"NO_TRAINING_INTENSITY", "see --intensity"},
    {"HISTOGRAM_OVERFLOW", "train with a larger --pixel"},
    {"MISPLACED_INTENSITY", "--intensity is for --method upright"},
    {"MISPLACED_NORM", "--norm is for --method separation"},
    {"MISPLACED_HISTOGRAM_OPTION",
     "--decision and --align-to-sensor are for --method separation and range"},
    {"MISPLACED_ALIGNED", "--aligned is for --method vhog and any-pose"},
    {"MISPLACED_VHOG_OPTION",
     "the options of the 3DVHOG features and their classifier are for --method vhog"},
    {"MISPLACED_SCAN_OPTION",
     "--lattice, --render-clouds and the sensor's options are for methods that classify scans"},

    // Simulation.
    {"MIXED_SENSOR_TYPES",
     "imaging: --pixel, --range-resolution, --elevation, --noise; spinning: --beams, --range, ..."},
    {"LOW_SURFACE_PRECISION", "see --units"},

    // The server's limits.
    {"TOO_MANY_STREAMS", "see the server's --max-streams"},
    {"TOO_MANY_SESSIONS", "see the server's --max-sessions and --max-stream-sessions"},
    {"OUT_OF_MEMORY", "see the server's --max-memory-mib"},
    {"IDLE", "see the server's --idle-seconds"},
};

}  // namespace

std::string FormatError(const absl::Status& status) {
  const std::string reason = GetReason(status);
  for (const ReasonHint& row : kReasonHints) {
    if (row.reason == reason) return fmt::format("{} ({})", GetMessage(status), row.hint);
  }
  return GetMessage(status);
}

}  // namespace anyview::cli
