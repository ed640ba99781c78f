#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace anyview {

// values.reserve(count), with transparent huge pages from 4 MiB on: the page faults of 4 KiB pages
// cost more than writing the data.
template <typename T>
void ReserveWithHugePages(std::vector<T>& values, size_t count) {
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  values.reserve(count);
  const size_t bytes = count * sizeof(T);
  if (bytes < 2 * kHugePageBytes) return;
  auto* start = reinterpret_cast<char*>(values.data());
  const size_t alignment_offset =
      kHugePageBytes - reinterpret_cast<uintptr_t>(start) % kHugePageBytes;
  madvise(start + alignment_offset, (bytes - alignment_offset) / kHugePageBytes * kHugePageBytes,
          MADV_HUGEPAGE);
}

}  // namespace anyview
