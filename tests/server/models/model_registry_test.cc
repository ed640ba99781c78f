#include "server/models/model_registry.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <thread>

#include "core/base/errors.h"
#include "tests/server/component_fixture.h"

namespace anyview {
namespace {

using ::testing::HasSubstr;

std::string ReadStoredModel(const std::string& name) {
  return ReadFile("tests/stored_models/format-1/" + name + ".anyview", 1 << 30).value();
}

bool RefreshUntilLoaded(ModelRegistry& registry, const std::string& name) {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    if (registry.Refresh().ok() && registry.Find(name).ok()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

class ModelRegistryTest : public ServerComponentTest {
 protected:
  void WriteAndRefresh(const std::string& name, const std::string& bytes) {
    WriteTestFile(name + ".anyview", bytes);
    ASSERT_TRUE(registry_.Refresh().ok());
  }

  // Returns the name of the model that was found, or the reason of the error.
  std::string LookUp(const std::string& name, const std::string& version = "") const {
    const absl::StatusOr<ServedModel> served = registry_.Find(name, version);
    return served.ok() ? served->model->name : GetReason(served.status());
  }

  const std::string model_bytes_ = ReadStoredModel("upright");
  ModelRegistry registry_{directory_, metrics_};
};

TEST_F(ModelRegistryTest, EmptyNameSelectsOnlyLoadedModel) {
  EXPECT_EQ(LookUp(""), "UNKNOWN_MODEL");
  WriteAndRefresh("damaged", model_bytes_.substr(0, 100));
  EXPECT_EQ(LookUp(""), "DAMAGED_MODEL");
  WriteAndRefresh("first", model_bytes_);
  EXPECT_EQ(LookUp(""), "first");
  EXPECT_EQ(LookUp("damaged"), "DAMAGED_MODEL");
  EXPECT_EQ(LookUp("first", "0123"), "UNKNOWN_VERSION");
  WriteAndRefresh("second", model_bytes_);
  EXPECT_EQ(LookUp(""), "UNKNOWN_MODEL");
}

TEST_F(ModelRegistryTest, DamagedUpdateKeepsPreviousVersionAndRemovalUnloads) {
  WriteAndRefresh("street", model_bytes_);
  const std::string version = registry_.Find("street").value().model->version;
  WriteAndRefresh("street", model_bytes_.substr(0, 100));
  EXPECT_EQ(LookUp("street", version), "street");
  EXPECT_TRUE(registry_.GetSnapshot()->failures.contains("street"));
  WriteAndRefresh("street", ReadStoredModel("separation"));
  EXPECT_EQ(LookUp("street", version), "UNKNOWN_VERSION");
  EXPECT_TRUE(registry_.GetSnapshot()->failures.empty());
  std::filesystem::remove(directory_ / "street.anyview");
  ASSERT_TRUE(registry_.Refresh().ok());
  EXPECT_EQ(LookUp("street"), "UNKNOWN_MODEL");
}

TEST_F(ModelRegistryTest, UnlistableDirectoryChangesNothing) {
  WriteAndRefresh("street", model_bytes_);
  std::filesystem::remove_all(directory_);
  EXPECT_THAT(GetMessage(registry_.Refresh()), HasSubstr("cannot list"));
  EXPECT_EQ(LookUp("street"), "street");
}

TEST_F(ModelRegistryTest, NonUtf8FileNameIsFailureWithEscapedName) {
  WriteAndRefresh("caf\xe9", model_bytes_);
  WriteAndRefresh("café", model_bytes_);
  EXPECT_THAT(registry_.GetSnapshot()->failures.at("caf\\xe9"), HasSubstr("UTF-8"));
  EXPECT_EQ(LookUp(""), "café");
}

TEST_F(ModelRegistryTest, RetriesFailedReadOfUnchangedFile) {
  // Writing through a shared mapping updates ctime only at the first write to a clean page.
  WriteTestFile("street.anyview", model_bytes_);
  const int file = open((directory_ / "street.anyview").c_str(), O_RDWR | O_CLOEXEC);
  auto* first_byte = static_cast<char*>(mmap(nullptr, 1, PROT_WRITE, MAP_SHARED, file, 0));
  close(file);
  ASSERT_NE(first_byte, MAP_FAILED);
  *first_byte = static_cast<char>(~model_bytes_[0]);
  ASSERT_TRUE(registry_.Refresh().ok());
  EXPECT_EQ(LookUp("street"), "DAMAGED_MODEL");
  *first_byte = model_bytes_[0];
  munmap(first_byte, 1);
  ASSERT_TRUE(registry_.Refresh().ok());
  EXPECT_EQ(LookUp("street"), "street");
}

TEST_F(ModelRegistryTest, StalledReadDoesNotBlockOtherModelsOrItsReplacement) {
  const std::filesystem::path fifo = directory_ / "a-slow.anyview";
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  WriteTestFile("street.anyview", model_bytes_);
  ModelRegistry registry(directory_, metrics_, std::chrono::milliseconds(200));
  EXPECT_TRUE(RefreshUntilLoaded(registry, "street"));
  EXPECT_THAT(GetMessage(registry.Find("a-slow").status()), HasSubstr("timed out"));

  std::filesystem::remove(fifo);
  WriteTestFile("a-slow.anyview", model_bytes_);
  EXPECT_TRUE(RefreshUntilLoaded(registry, "a-slow"));
}

}  // namespace
}  // namespace anyview
