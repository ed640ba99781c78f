#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "core/io/files.h"
#include "server/metrics/metrics.h"

namespace anyview {

// A temporary directory and a metrics registry, for testing one component without a server.
class ServerComponentTest : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(directory_); }
  void TearDown() override { std::filesystem::remove_all(directory_); }

  void WriteTestFile(const std::string& name, std::string_view contents) const {
    ASSERT_TRUE(WriteFile(directory_ / name, contents).ok());
  }

  const std::filesystem::path directory_ = std::filesystem::path(::testing::TempDir()) /
                                           ("anyview-component-" + std::to_string(getpid()));
  Metrics metrics_;
};

}  // namespace anyview
