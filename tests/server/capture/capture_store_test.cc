#include "server/capture/capture_store.h"

#include <gmock/gmock.h>

#include "tests/server/component_fixture.h"

namespace anyview {
namespace {

class CaptureStoreTest : public ServerComponentTest {
 protected:
  // Each object is one second newer than the previous one.
  void WriteObjects(CaptureStore& store, const std::string& label, int count,
                    size_t point_count = 20) {
    for (int i = 0; i < count; ++i) {
      const CapturedObject object{.time = absl::FromUnixSeconds(second_count_++),
                                  .verdict = {.ranking = {{label, 0.5F}}},
                                  .points = {.points = std::vector(point_count, Vec3{1, 2, 3})}};
      ASSERT_EQ(store.Write(object), absl::OkStatus());
    }
  }

  std::vector<std::filesystem::path> ListFilesRecursively() const {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory_)) {
      if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(directory_));
    }
    std::ranges::sort(files);
    return files;
  }

  // Returns "GROUP SECOND" for each cloud.
  std::vector<std::string> ListObjects() const {
    std::vector<std::string> objects;
    for (const std::filesystem::path& file : ListFilesRecursively()) {
      if (file.extension() == ".ply")
        objects.push_back(file.parent_path().string() + " " + file.stem().string().substr(13, 2));
    }
    return objects;
  }

  int second_count_ = 0;
};

TEST_F(CaptureStoreTest, EvictsOldestObjectOfLargestGroup) {
  CaptureStore store({.directory = directory_, .max_objects = 4});
  WriteObjects(store, "bus", 1);
  WriteObjects(store, "car", 9);
  EXPECT_THAT(ListObjects(), ::testing::ElementsAre("bus 00", "car 07", "car 08", "car 09"));
  EXPECT_EQ(ListFilesRecursively().size(), 8);
}

TEST_F(CaptureStoreTest, LimitsIncludeObjectsOfEarlierRuns) {
  CaptureStore first({.directory = directory_});
  WriteObjects(first, "car", 5);
  CaptureStore second({.directory = directory_, .max_objects = 3});
  ASSERT_EQ(second.Scan(), absl::OkStatus());
  EXPECT_THAT(ListObjects(), ::testing::ElementsAre("car 02", "car 03", "car 04"));
  CaptureStore third({.directory = directory_, .max_objects = 3});
  WriteObjects(third, "car", 1);
  EXPECT_THAT(ListObjects(), ::testing::ElementsAre("car 03", "car 04", "car 05"));
}

TEST_F(CaptureStoreTest, ByteLimitHoldsAcrossRuns) {
  for (int run = 0; run < 3; ++run) {
    CaptureStore store({.directory = directory_, .max_mib = 1});
    WriteObjects(store, "car", 2, 25000);  // 300 kB each.
  }
  EXPECT_THAT(ListObjects(), ::testing::ElementsAre("car 03", "car 04", "car 05"));
}

TEST_F(CaptureStoreTest, NeverRemovesFilesThatUserAddedOrMoved) {
  CaptureStore first({.directory = directory_});
  WriteObjects(first, "car", 1);
  const std::string name = ListFilesRecursively().back().filename();
  const std::vector<std::filesystem::path> user_files = {
      "bus/" + name, "car/.anyview-1.part", "car/scan-car.ply", "reviewed/car/" + name};
  for (const std::filesystem::path& file : user_files) WriteTestFile(file, "contents");
  WriteTestFile("car/.anyview-2.part", "abandoned");
  std::filesystem::last_write_time(directory_ / "car/.anyview-2.part",
                                   std::chrono::file_clock::now() - std::chrono::hours(2));

  CaptureStore second({.directory = directory_, .max_objects = 1});
  WriteObjects(second, "van", 3);
  EXPECT_THAT(ListFilesRecursively(), ::testing::IsSupersetOf(user_files));
  EXPECT_EQ(ListFilesRecursively().size(), user_files.size() + 2);
}

TEST_F(CaptureStoreTest, AnyLabelIsOneVisibleDirectory) {
  std::string long_label = "a";
  for (int i = 0; i < 200; ++i) long_label += "é";
  const std::vector<std::string> labels = {"..", "../a/b", "line\nbreak", long_label};
  CaptureStore first({.directory = directory_});
  for (const std::string& label : labels) WriteObjects(first, label, 1);
  EXPECT_THAT(ListObjects(),
              ::testing::ElementsAre("_.. 00", "_.._a_b 01", long_label.substr(0, 127) + " 03",
                                     "line_break 02"));
  ASSERT_EQ(CaptureStore({.directory = directory_, .max_objects = 1}).Scan(), absl::OkStatus());
  EXPECT_EQ(ListObjects().size(), 1);
}

}  // namespace
}  // namespace anyview
