#include "core/io/recording/decompression.h"

#include <bzlib.h>
#include <gmock/gmock.h>
#include <lz4frame.h>
#include <zstd.h>

#include <string>

#include "core/base/errors.h"

namespace anyview {
namespace {

std::string Compress(Compression compression, std::string input) {
  std::string output(2 * input.size(), 0);
  unsigned size = output.size();
  if (compression == Compression::kZstd) {
    size = ZSTD_compress(output.data(), size, input.data(), input.size(), 1);
  } else if (compression == Compression::kLz4) {
    size = LZ4F_compressFrame(output.data(), size, input.data(), input.size(), nullptr);
  } else {
    BZ2_bzBuffToBuffCompress(output.data(), &size, input.data(), input.size(), 1, 0, 0);
  }
  return output.substr(0, size);
}

class DecompressionTest : public testing::TestWithParam<Compression> {
 protected:
  // It compresses well enough that the output buffer must grow.
  const std::string original_ = std::string(200000, 'a') + std::string(200000, 'b');
  const std::string compressed_ = Compress(GetParam(), original_);
  ByteBuffer output_;
};

TEST_P(DecompressionTest, EnforcesTheLimitExactly) {
  EXPECT_TRUE(Decompress(GetParam(), compressed_, original_.size(), output_).ok());
  EXPECT_EQ(output_.view(), original_);
  EXPECT_TRUE(HasReason(Decompress(GetParam(), compressed_, original_.size() - 1, output_),
                        reason::kTooLarge));
}

TEST_P(DecompressionTest, TruncatedInputFailsWithAPrefixOfTheOutput) {
  for (size_t size = 0; size < compressed_.size(); size += 1 + compressed_.size() / 20) {
    EXPECT_FALSE(Decompress(GetParam(), compressed_.substr(0, size), 1 << 20, output_).ok());
    EXPECT_TRUE(original_.starts_with(output_.view()));
  }
}

TEST_P(DecompressionTest, RejectsTrailingBytes) {
  EXPECT_FALSE(Decompress(GetParam(), compressed_ + "trailing", 1 << 20, output_).ok());
}

INSTANTIATE_TEST_SUITE_P(Formats, DecompressionTest,
                         testing::Values(Compression::kZstd, Compression::kLz4, Compression::kBz2));

}  // namespace
}  // namespace anyview
