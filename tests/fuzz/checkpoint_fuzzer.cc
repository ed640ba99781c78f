#include <cstdint>
#include <cstdlib>

#include "core/base/checksum.h"
#include "tests/fuzz/checkpoint_scene.h"

// Restores the input as it is, and with a valid checksum, which a fuzzer cannot produce. Every
// tracker that is restored must be safe to use.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using anyview::CreateFuzzedTracker;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  CreateFuzzedTracker(bytes).IgnoreError();
  auto tracker = CreateFuzzedTracker(bytes + anyview::Sha256(bytes));
  if (!tracker.ok()) return 0;
  const auto update = tracker->Update(anyview::MakeFuzzedSweep(anyview::kFuzzedSweepCount));
  if (!update.ok()) return 0;
  for (const anyview::Track& track : update->tracks) {
    if (!IsFinite(track.estimated_box.centre) || !IsFinite(track.velocity)) std::abort();
  }
  return 0;
}
