#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace anyview {

// Pads the integers in `name` with zeros, but not the digits after a decimal point.
inline std::string MakeNaturalSortKey(const std::string& name) {
  constexpr ptrdiff_t kPaddedLength = 24;
  std::string key;
  for (auto it = name.begin(); it != name.end();) {
    const auto end = std::find_if_not(it, name.end(), absl::ascii_isdigit);
    const bool is_fraction = it - name.begin() >= 2 && it[-1] == '.' && absl::ascii_isdigit(it[-2]);
    if (end != it && !is_fraction)
      key.append(std::max<ptrdiff_t>(0, kPaddedLength - (end - it)), '0');
    const auto next = std::max(end, it + 1);
    key.append(it, next);
    it = next;
  }
  return key;
}

// Sorts by the values of the numbers in the names: a2 before a10, and 0.15 before 0.2.
inline void SortInNaturalOrder(std::vector<std::filesystem::path>& paths) {
  std::vector<std::pair<std::string, std::filesystem::path>> keyed;
  keyed.reserve(paths.size());
  for (const std::filesystem::path& path : paths)
    keyed.emplace_back(MakeNaturalSortKey(path.filename().string()), path);
  std::ranges::sort(keyed);
  for (size_t i = 0; i < paths.size(); ++i) paths[i] = std::move(keyed[i].second);
}

}  // namespace anyview
