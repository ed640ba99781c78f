#include "core/io/files.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "core/base/errors.h"

namespace anyview {
namespace {

class FilesTest : public testing::Test {
 protected:
  static std::string CreateDirectory() {
    std::string path = testing::TempDir() + "files-XXXXXX";
    return mkdtemp(path.data());
  }

  std::filesystem::path GetPath(const std::string& name) const { return directory_.path() / name; }

  auto CountEntries() const {
    return std::distance(std::filesystem::directory_iterator(directory_.path()), {});
  }

  const ScopedTemporaryPath directory_{CreateDirectory()};
};

TEST_F(FilesTest, WriteCreatesDirectoriesAndDoesNotAffectOpenMappings) {
  ASSERT_TRUE(WriteFile(GetPath("a/b"), "old").ok());
  const MappedFile mapping = MappedFile::Open(GetPath("a/b")).value();
  ASSERT_TRUE(WriteFile(GetPath("a/b"), "new!").ok());
  EXPECT_EQ(mapping.view(), "old");
  EXPECT_EQ(ReadFile(GetPath("a/b"), 4).value(), "new!");
  EXPECT_THAT(GetMessage(ReadFile(GetPath("a/b"), 3).status()),
              testing::HasSubstr("larger than 3 bytes"));
}

TEST_F(FilesTest, WriteAcceptsTheLongestFileName) {
  EXPECT_TRUE(WriteFile(GetPath(std::string(255, 'n')), "data").ok());
  EXPECT_EQ(CountEntries(), 1);
}

TEST_F(FilesTest, FailedWriteLeavesNoTemporaryFile) {
  std::filesystem::create_directory(GetPath("directory"));
  EXPECT_THAT(GetMessage(WriteFile(GetPath("directory"), "data")),
              testing::HasSubstr("Is a directory"));
  EXPECT_EQ(CountEntries(), 1);
}

TEST_F(FilesTest, ListsMatchingVisibleFilesInOrder) {
  for (const char* name : {"b.PLY", "a.ply", ".hidden.ply", "c.txt"})
    ASSERT_TRUE(WriteFile(GetPath(name), "").ok());
  const auto is_ply = [](const std::filesystem::path& path) {
    return GetLowercaseExtension(path) == "ply";
  };
  EXPECT_EQ(ListFiles(directory_.path(), is_ply),
            (std::vector{GetPath("a.ply"), GetPath("b.PLY")}));
  EXPECT_EQ(ListFiles(GetPath("c.txt"), is_ply), std::vector{GetPath("c.txt")});
}

}  // namespace
}  // namespace anyview
