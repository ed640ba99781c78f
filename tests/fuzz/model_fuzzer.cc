#include <cstdint>

#include "core/io/model/model_file.h"
#include "core/recognize/session.h"

// Decodes the input as a complete file, and as a payload with a valid checksum, which a fuzzer
// cannot produce. Every model that loads must be safe to use.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  anyview::DecodeModel(bytes).IgnoreError();
  auto model = anyview::DecodeModel(anyview::SealModel(bytes));
  if (!model.ok()) return 0;
  anyview::PointCloud cloud{.pose = anyview::Pose{}};
  for (int i = 0; i < 20; ++i) {
    cloud.points.push_back({5 + 0.1 * i, 0.3 * (i % 3), 0.2 * (i % 7)});
    cloud.intensity.push_back(static_cast<float>(i));
  }
  anyview::Classify(std::make_shared<anyview::Model>(*std::move(model)), cloud).IgnoreError();
  return 0;
}
