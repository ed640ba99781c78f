#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <ostream>
#include <string>
#include <string_view>

#include "core/cloud/vec3.h"
#include "core/io/reasons.h"

namespace anyview {

inline std::ostream& operator<<(std::ostream& stream, const Vec3& p) {
  return stream << fmt::format("({}, {}, {})", p.x, p.y, p.z);
}

// Matches a failed absl::StatusOr whose message contains `text`.
MATCHER_P(FailsWithMessage, text, "") {
  *result_listener << arg.status();
  return !arg.ok() && GetMessage(arg.status()).find(text) != std::string::npos;
}

// Matches a failed absl::StatusOr that has `expected_reason`.
MATCHER_P(FailsWithReason, expected_reason, "") {
  *result_listener << arg.status();
  return HasReason(arg.status(), expected_reason);
}

// Concatenates the native representations of `values`.
template <typename... Values>
std::string PackBytes(Values... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  return bytes;
}

// A fixture with an empty directory, which is removed after the test.
class DirectoryTest : public testing::Test {
 protected:
  DirectoryTest() { std::filesystem::create_directories(directory_); }
  ~DirectoryTest() override {
    std::error_code ignored;
    std::filesystem::remove_all(directory_, ignored);
  }

  // Creates missing parent directories, and returns the file's path.
  std::filesystem::path CreateFile(const std::string& name, std::string_view content) const {
    std::filesystem::path path = directory_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

  const std::filesystem::path directory_ =
      std::filesystem::path(testing::TempDir()) / fmt::format("anyview-reader-test-{}", getpid());
};

}  // namespace anyview
