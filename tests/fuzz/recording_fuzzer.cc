#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/io/recording/recording_reader.h"

// The input is a file in any container: MCAP, a ROS 1 bag or a database, optionally compressed.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const int descriptor = memfd_create("recording", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) < 0) std::abort();
  auto source = anyview::OpenRecording("/proc/self/fd/" + std::to_string(descriptor));
  if (!source.ok()) return 0;
  const auto reader = anyview::RecordingReader::Create(*std::move(source), {},
                                                       {.frame = size % 2 == 0 ? "" : "odom"});
  while (reader.ok()) {
    const auto sweep = (*reader)->ReadNext();
    if (!sweep.ok()) continue;
    if (!sweep->has_value()) break;
    if (!Validate((*sweep)->cloud).ok()) std::abort();
  }
  return 0;
}
