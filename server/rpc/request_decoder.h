#pragma once

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include <cstddef>
#include <functional>

// The steps from a received buffer to a message. gRPC would decompress and parse a request before
// its size can be checked, and each step can expand it a hundredfold or more.
namespace anyview {

bool IsCompressed(const grpc::ByteBuffer& buffer);

// Replaces a gzip or deflate `buffer` with its contents. Calls `check_size` with the output size so
// far after each block, and stops at its first error.
absl::Status Decompress(grpc::ByteBuffer& buffer,
                        const std::function<absl::Status(size_t)>& check_size);

// Scans the wire format without allocating, and returns an upper estimate of the parsed message's
// heap size. Fails with TOO_LARGE if its repeated message fields have more than kMaxObjectsPerCall
// elements in total, and with BAD_REQUEST if it is malformed.
absl::StatusOr<size_t> EstimateParsedSize(grpc::ByteBuffer& buffer,
                                          const google::protobuf::Descriptor& type);

// Parses and clears `buffer`. Fails with BAD_REQUEST if it is malformed.
absl::Status ParseRequest(grpc::ByteBuffer& buffer, google::protobuf::Message& request);

// Parses only the top-level scalars and short strings, which identify a request that is rejected
// for its size.
absl::Status ParseEnvelope(grpc::ByteBuffer& buffer, google::protobuf::Message& request);

absl::Status MakeBadRequestError(const google::protobuf::Descriptor& type);

}  // namespace anyview
