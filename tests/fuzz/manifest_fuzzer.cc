#include <cstdint>
#include <cstdlib>

#include "core/io/dataset/dataset.h"
#include "core/io/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string storage;
  const auto text = anyview::DecodeText({reinterpret_cast<const char*>(data), size}, "", storage);
  if (!text.ok()) return 0;
  const auto entries = anyview::ParseManifest(*text, "no-such-directory");
  if (!entries.ok()) return 0;
  for (const anyview::DatasetEntry& entry : *entries) {
    if (entry.label.empty() || !anyview::IsUtf8(entry.label)) std::abort();
  }
  return 0;
}
