#include "server/rpc/request_decoder.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include "anyview/v1/recognizer.pb.h"
#include "core/base/errors.h"
#include "core/base/random.h"

namespace anyview {
namespace {

// Splits `bytes` into slices, as the transport does.
grpc::ByteBuffer MakeSlicedBuffer(const std::string& bytes) {
  std::vector<grpc::Slice> slices;
  for (size_t offset = 0; offset < bytes.size(); offset += 1000)
    slices.emplace_back(bytes.substr(offset, 1000));
  return {slices.data(), slices.size()};
}

std::string RepeatBytes(const std::string& bytes, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += bytes;
  return result;
}

absl::StatusOr<size_t> EstimateClassifyRequest(const std::string& bytes) {
  grpc::ByteBuffer buffer = MakeSlicedBuffer(bytes);
  return EstimateParsedSize(buffer, *v1::ClassifyRequest::descriptor());
}

TEST(RequestDecoderTest, EstimateBoundsParsedSizeOfValidAndMutatedRequests) {
  using namespace std::string_literals;
  v1::ClassifyRequest nested;
  v1::Points& points = *nested.add_objects();
  points.mutable_xyz()->Resize(30, 1);
  points.mutable_raw()->mutable_x();
  points.mutable_raw()->set_data("data");
  points.mutable_pose()->mutable_position()->set_x(1);
  Random random(1);
  // The first three are an empty object, an unknown varint and an unknown empty string.
  for (const std::string& unit : {"\x1a\0"s, "\x78\0"s, "\x7a\0"s, nested.SerializeAsString()}) {
    for (int trial = 0; trial < 100; ++trial) {
      std::string bytes = RepeatBytes(unit, 129);
      if (trial > 0)
        bytes[random.SampleIndex(bytes.size())] = static_cast<char>(random.SampleIndex(128));
      const absl::StatusOr<size_t> estimate = EstimateClassifyRequest(bytes);
      if (trial == 0) {
        ASSERT_TRUE(estimate.ok());
      }
      v1::ClassifyRequest parsed;
      if (estimate.ok() && parsed.ParseFromString(bytes)) {
        EXPECT_GE(*estimate, parsed.SpaceUsedLong());
      }
    }
  }
}

TEST(RequestDecoderTest, RejectsTooManyObjectsAndMalformedInput) {
  const std::string empty_object("\x1a\0", 2);
  EXPECT_TRUE(EstimateClassifyRequest("").ok());
  EXPECT_TRUE(EstimateClassifyRequest(RepeatBytes(empty_object, 65536)).ok());
  EXPECT_EQ(GetReason(EstimateClassifyRequest(RepeatBytes(empty_object, 65537)).status()),
            "TOO_LARGE");
  // A truncated object, a length of 2 GiB, a group, and a truncated tag.
  for (const char* bytes : {"\x1a\x05", "\x0a\xff\xff\xff\xff\x07", "\x7b\x7c", "\xff"})
    EXPECT_EQ(GetReason(EstimateClassifyRequest(bytes).status()), "BAD_REQUEST");
}

TEST(RequestDecoderTest, EnvelopeHasIdentifiersButNoPoints) {
  v1::RecognizeRequest chunk;
  chunk.set_session_id("track-1");
  chunk.set_sequence(7);
  chunk.set_last(true);
  const std::string expected = chunk.SerializeAsString();
  chunk.mutable_points()->mutable_xyz()->Resize(3000, 1);
  grpc::ByteBuffer buffer = MakeSlicedBuffer(chunk.SerializeAsString());
  v1::RecognizeRequest envelope;
  ASSERT_TRUE(ParseEnvelope(buffer, envelope).ok());
  EXPECT_EQ(envelope.SerializeAsString(), expected);
}

TEST(RequestDecoderTest, DecompressionStopsAtLimitAndRejectsTruncation) {
  const std::string original(4 << 20, 'a');
  std::string compressed(original.size(), '\0');
  uLongf size = compressed.size();
  ASSERT_EQ(compress(reinterpret_cast<Bytef*>(compressed.data()), &size,
                     reinterpret_cast<const Bytef*>(original.data()), original.size()),
            Z_OK);
  size_t output_size = 0;
  const auto decompress = [&](size_t input_size, size_t limit) {
    grpc::ByteBuffer buffer = MakeSlicedBuffer(compressed.substr(0, input_size));
    return Decompress(buffer, [&](size_t bytes) {
      output_size = bytes;
      return bytes <= limit ? absl::OkStatus() : MakeError(reason::kTooLarge, "limit");
    });
  };
  EXPECT_TRUE(decompress(size, original.size()).ok());
  EXPECT_EQ(output_size, original.size());
  EXPECT_EQ(GetReason(decompress(size, 1000)), "TOO_LARGE");
  EXPECT_LE(output_size, 64 << 10);
  EXPECT_EQ(GetReason(decompress(size - 1, original.size())), "BAD_REQUEST");
}

}  // namespace
}  // namespace anyview
