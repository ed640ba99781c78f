#include <cstdint>
#include <cstdlib>

#include "core/io/sequence/csv_sequence.h"
#include "core/io/sequence/kitti_sequence.h"
#include "core/io/text.h"

namespace {

void CheckBoxes(const std::vector<anyview::LabeledBox>& boxes) {
  for (const anyview::LabeledBox& labeled : boxes) {
    const auto& [center, size, heading] = labeled.box;
    const bool is_valid = !labeled.label.empty() && anyview::IsUtf8(labeled.label) &&
                          IsFinite(center) && IsFinite(size) && size.x >= size.y && size.y > 0 &&
                          size.z > 0 && std::abs(heading) <= std::numbers::pi / 2;
    if (!is_valid) std::abort();
  }
}

}  // namespace

// A form feed separates two files: sweeps.csv and boxes.csv, or KITTI's calibration and labels.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::string_view first = bytes.substr(0, bytes.find('\f'));
  const std::string_view second = bytes.substr(std::min(first.size() + 1, size));
  if (const auto entries = anyview::ParseCsvSequence(first, second, "no-such-directory", {});
      entries.ok()) {
    for (const anyview::SweepEntry& entry : *entries) {
      if (entry.info.pose && !Validate(*entry.info.pose).ok()) std::abort();
      CheckBoxes(entry.info.boxes);
    }
  }
  if (const auto calibration = anyview::ParseKittiCalibration(first); calibration.ok())
    CheckBoxes(anyview::ParseKittiLabels(second, *calibration, "labels")
                   .value_or(std::vector<anyview::LabeledBox>{}));
  return 0;
}
