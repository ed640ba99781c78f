#include "core/io/model/model_file.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/io/files.h"
#include "core/recognize/session.h"
#include "tests/support/samples.h"
#include "tests/support/small_model.h"

namespace anyview {
namespace {

TEST(ModelFileTest, RoundTripPreservesTheVerdict) {
  const auto original = std::make_shared<Model>(SmallModel());
  const auto decoded = std::make_shared<Model>(DecodeModel(EncodeModel(*original)).value());
  EXPECT_EQ(decoded->version.size(), 16);
  original->version = decoded->version;
  EXPECT_EQ(Classify(decoded, SampleScan("car")).value(),
            Classify(original, SampleScan("car")).value());
}

TEST(ModelFileTest, ReencodesEveryFormat1FileExactly) {
  int file_count = 0;
  for (const char* directory : {"format-1", "format-1-whole-shapes"}) {
    for (const auto& entry : std::filesystem::directory_iterator(
             std::filesystem::path("tests/stored_models") / directory)) {
      if (entry.path().extension() != kModelExtension) continue;
      const std::string bytes = ReadFile(entry.path(), size_t{1} << 24).value();
      EXPECT_TRUE(EncodeModel(DecodeModel(bytes).value()) == bytes) << entry.path();
      ++file_count;
    }
  }
  EXPECT_EQ(file_count, 8);
}

TEST(ModelFileTest, RejectsEveryTruncationAndEveryCorruptedByte) {
  const std::string bytes = EncodeModel(SmallModel());
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_THAT(GetMessage(DecodeModel(bytes.substr(0, i)).status()),
                ::testing::HasSubstr("truncated"))
        << i;
    std::string corrupted = bytes;
    corrupted[i] ^= 4;
    EXPECT_EQ(GetReason(DecodeModel(corrupted).status()), "DAMAGED_MODEL") << i;
  }
}

}  // namespace
}  // namespace anyview
