#include "core/io/dataset/dataset.h"

#include "tests/support/reader_test_support.h"

namespace anyview {
namespace {

using DatasetTest = DirectoryTest;

TEST_F(DatasetTest, AcceptsClassAndSplitDirectoriesInEitherOrder) {
  CreateFile("a/car/test/1.xyz", "1");
  CreateFile("a/car/train/2.xyz.gz", "2");
  CreateFile("a/car/train/README.txt", "3");
  CreateFile("b/test/car/1.xyz", "1");
  CreateFile("b/train/car/2.xyz", "2");
  for (const char* name : {"a", "b"}) {
    const std::vector<DatasetEntry> entries = ListDataset(directory_ / name).value();
    ASSERT_EQ(entries.size(), 2U);
    EXPECT_EQ(entries[0].label, "car");
    EXPECT_EQ(entries[0].split, Split::kTest);
    EXPECT_EQ(entries[1].split, Split::kTrain);
  }
}

TEST_F(DatasetTest, TrainIsAClassAmongOtherClasses) {
  CreateFile("bus/1.xyz", "1");
  CreateFile("train/2.xyz", "2");
  EXPECT_EQ(ListDataset(directory_).value().at(1).label, "train");
}

TEST_F(DatasetTest, ManifestRowOverridesReadOptions) {
  const std::filesystem::path file = CreateFile("scans/a.xyz", "1");
  const DatasetEntry entry =
      ListDataset(CreateFile("m.csv", "path;label;fold;units;up\nscans\\a.xyz;car;1,0;mm;-y\n"))
          .value()
          .at(0);
  EXPECT_EQ(entry.path, file);
  EXPECT_EQ(entry.fold, "1");
  const ReadOptions options = entry.OverrideOptions({.stride = 16, .unit = 1});
  EXPECT_EQ(options.unit, 0.001);
  EXPECT_EQ(options.up, (UpAxis{1, true}));
  EXPECT_EQ(options.stride, 16U);
}

TEST_F(DatasetTest, ManifestErrorsNameTheLine) {
  EXPECT_THAT(ParseManifest("path,label\na,\n", ""),
              FailsWithMessage("line 2: the row has no label"));
  EXPECT_THAT(ParseManifest("path,label,split\na,car,dev\n", ""),
              FailsWithMessage("line 2: split"));
  EXPECT_THAT(ParseManifest("path,label\n", ""), FailsWithMessage("no rows"));
}

TEST_F(DatasetTest, RejectsAFileInTrainingAndEvaluationUnderAnyName) {
  const std::filesystem::path file = CreateFile("scans/a.xyz", "1 2 3");
  std::filesystem::create_symlink(file, directory_ / "symbolic.xyz");
  std::filesystem::create_hard_link(file, directory_ / "hard.xyz");
  const auto list_with = [&](const std::string& row) {
    return ListDataset(CreateFile("m.csv", "path,label,split\nscans/a.xyz,car,train\n" + row));
  };
  for (const std::string name :
       {"scans/a.xyz", "./scans/../scans/a.xyz", "symbolic.xyz", "hard.xyz"})
    EXPECT_THAT(list_with(name + ",car,test"),
                FailsWithMessage("the test split are the same file"));
  CreateFile("copy.xyz", "1 2 3");
  EXPECT_THAT(list_with("copy.xyz,van,val"), FailsWithMessage("have identical content"));
  EXPECT_TRUE(list_with("copy.xyz,car,train").ok());
  CreateFile("same-size.xyz", "1 2 4");
  EXPECT_TRUE(list_with("same-size.xyz,car,test").ok());
}

TEST_F(DatasetTest, RejectsAFileInTwoFolds) {
  CreateFile("a.xyz", "1 2 3");
  EXPECT_THAT(ListDataset(CreateFile("m.csv", "path,label,fold\na.xyz,car,1\na.xyz,car,2\n")),
              FailsWithMessage("in fold 2 are the same file"));
}

TEST_F(DatasetTest, RejectsLabelsThatDifferOnlyByCase) {
  EXPECT_THAT(ListDataset(CreateFile("m.csv", "path,label\na,Éclair\nb,éclair\n")),
              FailsWithMessage("differ only by case"));
  CreateFile("data/train/Car/1.xyz", "1");
  CreateFile("data/test/car/2.xyz", "2");
  EXPECT_THAT(ListDataset(directory_ / "data"), FailsWithMessage("differ only by case"));
}

}  // namespace
}  // namespace anyview
