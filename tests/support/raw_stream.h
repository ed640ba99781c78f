#pragma once

#include <gtest/gtest.h>

#include <string>

#include "anyview/v1/recognizer.grpc.pb.h"
#include "client/internal/channel.h"
#include "wire/conversions.h"

// A Recognize stream on the generated stub, without the client library.
namespace anyview {

inline v1::RecognizeRequest MakeChunk(const std::string& session, uint64_t sequence,
                                      const PointCloud& cloud = {}, bool last = false) {
  v1::RecognizeRequest chunk;
  chunk.set_session_id(session);
  chunk.set_sequence(sequence);
  chunk.set_model("street");
  chunk.set_last(last);
  ToMessage(cloud, *chunk.mutable_points());
  return chunk;
}

class RawStream {
 public:
  explicit RawStream(const std::string& address)
      : stream_(
            v1::Recognizer::NewStub(Channel::Open(address).value().grpc)->Recognize(&context_)) {}
  RawStream(const RawStream&) = delete;
  RawStream& operator=(const RawStream&) = delete;
  ~RawStream() { Cancel(); }

  void Cancel() { context_.TryCancel(); }

  v1::RecognizeResponse SendAndReceive(const v1::RecognizeRequest& chunk) {
    v1::RecognizeResponse reply;
    EXPECT_TRUE(stream_->Write(chunk) && stream_->Read(&reply));
    EXPECT_EQ(reply.session_id(), chunk.session_id());
    EXPECT_EQ(reply.sequence(), chunk.sequence());
    return reply;
  }
  auto& stream() { return *stream_; }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::RecognizeRequest, v1::RecognizeResponse>> stream_;
};

}  // namespace anyview
