#include "core/io/sequence/sequence.h"

#include <numbers>
#include <thread>

#include "tests/support/reader_test_support.h"

namespace anyview {
namespace {

using testing::EndsWith;

constexpr std::string_view kBoxHeader = "path,label,x,y,z,length,width,height,yaw\n";

class SequenceTest : public DirectoryTest {
 protected:
  SequenceTest() {
    CreateFile("sweeps/a.xyz", "1 2 3\n");
    CreateFile("sweeps/b.xyz", "4 5 6\n");
  }

  absl::StatusOr<std::vector<SweepEntry>> ListTables(std::string_view sweeps,
                                                     std::string_view boxes = "") const {
    CreateFile("sweeps.csv", sweeps);
    if (!boxes.empty()) CreateFile("boxes.csv", boxes);
    return ListSequence(directory_);
  }
};

TEST_F(SequenceTest, OnlyThePathIsRequired) {
  EXPECT_FALSE(IsSequence(directory_));
  const SweepInfo info = ListTables("path\nsweeps/a.xyz\n").value().at(0).info;
  EXPECT_TRUE(IsSequence(directory_));
  EXPECT_THAT(info.name, EndsWith("sweeps/a.xyz"));
  EXPECT_FALSE(info.timestamp || info.pose || info.is_labeled || info.labeled_azimuths);
}

TEST_F(SequenceTest, KeepsThePoseApartFromTheCloud) {
  const std::vector<SweepEntry> entries =
      ListTables(
          "path,timestamp,x,y,z,qx,qy,qz,qw,labelled\n"
          "sweeps/a.xyz,1532402927.647951,10,20,30,0,0,1,0,1\nsweeps/b.xyz,,,,,,,,,0\n",
          kBoxHeader)
          .value();
  const ReadOptions options{.pose = Pose{.position = {0, 0, 2}}};
  const LabeledSweep first = LoadSweep(entries.at(0), options).value();
  EXPECT_EQ(first.info.timestamp, 1532402927.647951);
  EXPECT_EQ(first.info.pose, (Pose{{10, 20, 30}, {0, 0, 1, 0}}));
  EXPECT_TRUE(first.info.is_labeled);
  EXPECT_EQ(first.cloud.points.at(0), (Vec3{1, 2, 3}));
  const LabeledSweep second = LoadSweep(entries.at(1), options).value();
  EXPECT_EQ(second.info.pose, options.pose);
  EXPECT_FALSE(first.cloud.pose || second.cloud.pose || second.info.is_labeled);
}

TEST_F(SequenceTest, PointCountIsAnOptionalInteger) {
  const auto list_box = [&](const std::string& cell) {
    return ListTables("path\nsweeps/a.xyz\n",
                      "path,label,x,y,z,length,width,height,yaw,point_count\n"
                      "sweeps/a.xyz,car,1,2,3,4,2,1.5,0," +
                          cell + "\n");
  };
  EXPECT_EQ(list_box("").value().at(0).info.boxes.at(0).point_count, std::nullopt);
  EXPECT_EQ(list_box("0").value().at(0).info.boxes.at(0).point_count, 0);
  EXPECT_EQ(list_box("25.0").value().at(0).info.boxes.at(0).point_count, 25);
  for (const char* cell : {"-1", "2.5", "many", "nan", "1e30"}) {
    EXPECT_THAT(list_box(cell).status().ToString(),
                testing::HasSubstr("line 2: point_count must be a non-negative"));
  }
}

TEST_F(SequenceTest, ReadsSpreadsheetTablesAndCanonicalizesBoxes) {
  const std::vector<SweepEntry> entries =
      ListTables("\xef\xbb\xbfPath;Timestamp\r\nsweeps\\a.xyz;1.000,5\r\nsweeps\\b.xyz;1001\r\n",
                 "Site 7\r\nTrack;Label;Path;X;Y;Z;Length;Width;Height;Yaw\r\n"
                 "7,0;car;./sweeps/b.xyz;1,5;2;3;2;4,5;1,5;3\r\n")
          .value();
  EXPECT_EQ(entries.at(0).info.timestamp, 1000.5);
  EXPECT_TRUE(entries[0].info.is_labeled && entries[0].info.boxes.empty());
  const LabeledBox& labeled = entries.at(1).info.boxes.at(0);
  EXPECT_EQ(labeled.label, "car");
  EXPECT_EQ(labeled.track, "7");
  EXPECT_THAT(labeled.source, EndsWith("boxes.csv: line 3"));
  const auto& [center, size, heading] = labeled.box;
  EXPECT_EQ(center, (Vec3{1.5, 2, 3}));
  EXPECT_EQ(size, (Vec3{4.5, 2, 1.5}));
  EXPECT_NEAR(heading, 3 - std::numbers::pi / 2, 1e-12);
}

TEST_F(SequenceTest, SweepErrorsNameTheFileAndLine) {
  for (const auto& [row, message] :
       {std::pair{"sweeps/c.xyz", "file "},
        {",1", "the row has no path"},
        {"sweeps/b.xyz,noon", "timestamp must be a finite number, got 'noon'"},
        {"sweeps/b.xyz,1,1,2,3", "invalid pose: the row has no qx"},
        {"sweeps/b.xyz,1,nan,2,3,0,0,0,1", "invalid pose: x must be a finite number"},
        {"sweeps/b.xyz,1,1,2,3,0,0,0,2", "invalid pose: pose.orientation"},
        {"sweeps/b.xyz,,,,,,,,,2", "labelled must be 0 or 1"}}) {
    EXPECT_THAT(
        ListTables(fmt::format("path,timestamp,x,y,z,qx,qy,qz,qw,labelled\nsweeps/a.xyz\n{}", row)),
        FailsWithMessage(fmt::format("sweeps.csv: line 3: {}", message)));
  }
  EXPECT_THAT(ListTables("path\n"), FailsWithMessage("sweeps.csv has no rows"));
}

TEST_F(SequenceTest, BoxErrorsNameTheFileAndLine) {
  for (const auto& [row, message] :
       {std::pair{"sweeps/b.xyz,car,1,2,3,4,2,1,0", "path 'sweeps/b.xyz' is not listed"},
        {"sweeps/a.xyz,,1,2,3,4,2,1,0", "the row has no label"},
        {"sweeps/a.xyz,Car,1,2,3,4,2,1,0", "labels 'Car' and 'car'"},
        {"sweeps/a.xyz,car,1,2,3,4,0,1,0", "width must be finite and positive, got 0"},
        {"sweeps/a.xyz,car,1,2,3,inf,2,1,0", "length must be a finite number"},
        {"sweeps/a.xyz,car,1,2,3,4,2,1", "the row has no yaw"}}) {
    EXPECT_THAT(ListTables("path\nsweeps/a.xyz\n",
                           fmt::format("{}sweeps/a.xyz,car,1,2,3,4,2,1,0\n{}", kBoxHeader, row)),
                FailsWithMessage(fmt::format("boxes.csv: line 3: {}", message)));
  }
  EXPECT_THAT(ListTables("path\nsweeps/a.xyz\n", "path,label,x,y,z,length,width,height\n"),
              FailsWithMessage("boxes.csv: no CSV header names the required column yaw"));
}

TEST_F(SequenceTest, ReaderContinuesAfterAnUnreadableFile) {
  const std::vector inputs = {CreateFile("bad.ply", "not points"), directory_ / "sweeps"};
  const std::unique_ptr<SequenceReader> reader = OpenSequence(inputs).value();
  EXPECT_THAT(reader->ReadNext(), FailsWithMessage("bad.ply: not a PLY file"));
  for (const double expected_x : {1, 4})
    EXPECT_EQ(reader->ReadNext().value().value_or(LabeledSweep{}).cloud.points.at(0).x, expected_x);
  EXPECT_FALSE(reader->ReadNext().value().has_value());
}

TEST_F(SequenceTest, LoadsEntriesConcurrently) {
  const std::vector<SweepEntry> entries = ListTables("path\nsweeps/a.xyz\nsweeps/b.xyz\n").value();
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (size_t i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] {
      EXPECT_EQ(LoadSweep(entries[i % 2]).value().cloud.points.at(0).x, i % 2 == 0 ? 1 : 4);
    });
  }
}

class KittiSequenceTest : public DirectoryTest {
 protected:
  // The camera is 0.5 m ahead of the lidar, and has a horizontal field of view of 90°.
  KittiSequenceTest() {
    CreateFile("training/velodyne/000000.bin", PackBytes(1.F, 2.F, 3.F, 0.5F));
    CreateFile("training/calib/000000.txt",
               "P2: 600 0 600 0 0 600 180 0 0 0 1 0\nR0_rect: 1 0 0 0 1 0 0 0 1\n"
               "Tr_velo_to_cam: 0 -1 0 0 0 0 -1 0 1 0 0 -0.5\n");
  }
};

TEST_F(KittiSequenceTest, TransformsBoxesToTheLidarFrame) {
  CreateFile("training/label_2/000000.txt",
             "DontCare -1 -1 -10 5 1 9 3 -1 -1 -1 -1000 -1000 -1000 -10\n"
             "Car 0 0 0 1 2 3 4 1.5 1.8 4.2 2 1.75 10 -1\n");
  for (const std::filesystem::path& root : {directory_, directory_ / "training"}) {
    const LabeledSweep sweep = LoadSweep(ListSequence(root).value().at(0)).value();
    EXPECT_EQ(sweep.cloud.points.at(0), (Vec3{1, 2, 3}));
    EXPECT_TRUE(sweep.info.is_labeled);
    ASSERT_EQ(sweep.info.boxes.size(), 1U);
    EXPECT_EQ(sweep.info.boxes[0].label, "car");
    EXPECT_THAT(sweep.info.boxes[0].source, EndsWith("label_2/000000.txt: line 2"));
    const auto& [center, size, heading] = sweep.info.boxes[0].box;
    EXPECT_EQ(center, (Vec3{10.5, -2, -1}));
    EXPECT_EQ(size, (Vec3{4.2, 1.8, 1.5}));
    EXPECT_NEAR(heading, 1 - std::numbers::pi / 2, 1e-12);
    const AzimuthRange azimuths = sweep.info.labeled_azimuths.value_or(AzimuthRange{});
    EXPECT_TRUE(azimuths.Contains({10, 9, 0}) && azimuths.Contains({10, -9, 0}));
    EXPECT_FALSE(azimuths.Contains({10, 10, 0}) || azimuths.Contains({-10, 0, 0}));
  }
}

TEST_F(KittiSequenceTest, IsUnlabeledWithoutLabelDirectory) {
  EXPECT_FALSE(ListSequence(directory_).value().at(0).info.is_labeled);
}

TEST_F(KittiSequenceTest, ErrorsNameTheFileAndLine) {
  CreateFile("training/label_2/000001.txt", "");
  EXPECT_THAT(ListSequence(directory_), FailsWithMessage("label_2/000000.txt: "));
  CreateFile("training/label_2/000000.txt", "Car 0 0 0 1 2 3 4 -1 1.8 4.2 2 1 10 0\n");
  EXPECT_THAT(ListSequence(directory_), FailsWithMessage("000000.txt: line 1: height must be"));
  CreateFile("training/label_2/000000.txt", "\nCar 0 0\n");
  EXPECT_THAT(ListSequence(directory_), FailsWithMessage("000000.txt: line 2: field 4 of 15"));
  CreateFile("training/calib/000000.txt", "P2: 1 2 3\n");
  EXPECT_THAT(ListSequence(directory_), FailsWithMessage("calib/000000.txt: line 1: P2 must"));
}

}  // namespace
}  // namespace anyview
