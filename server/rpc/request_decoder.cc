#include "server/rpc/request_decoder.h"

#include <absl/cleanup/cleanup.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/proto_buffer_reader.h>
#include <zlib.h>

#include <map>
#include <vector>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "wire/conversions.h"

namespace anyview {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// Upper bounds on heap bytes, with allocator overhead and the growth of the enclosing vector. An
// unknown field takes no more than a known one.
constexpr size_t kHeapBytesPerScalar = 32;
constexpr size_t kHeapBytesPerString = 96;
constexpr size_t kHeapBytesPerMessage = 128;
constexpr size_t kHeapBytesPerDeclaredField = 16;

struct ParseCost {
  size_t heap_bytes = 0;
  size_t repeated_message_count = 0;
};

// A packed one-byte varint can become an eight-byte element.
size_t GetPayloadExpansion(const FieldDescriptor* field) {
  const bool is_packed_varint =
      field != nullptr && field->is_packable() &&
      WireFormatLite::WireTypeForFieldType(static_cast<WireFormatLite::FieldType>(field->type())) ==
          WireFormatLite::WIRETYPE_VARINT;
  return is_packed_varint ? sizeof(uint64_t) : 1;
}

// Adds the cost of the message up to `input`'s limit. Returns false if it is malformed.
bool AccumulateParseCost(CodedInputStream& input, const google::protobuf::Descriptor& type,
                         ParseCost& cost) {
  cost.heap_bytes += kHeapBytesPerMessage + kHeapBytesPerDeclaredField * type.field_count();
  while (const uint32_t tag = input.ReadTag()) {
    const WireFormatLite::WireType wire_type = WireFormatLite::GetTagWireType(tag);
    // proto3 has no groups, and skipping one would hide its contents from the estimate.
    if (wire_type == WireFormatLite::WIRETYPE_START_GROUP) return false;
    if (wire_type != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      cost.heap_bytes += kHeapBytesPerScalar;
      if (!WireFormatLite::SkipField(&input, tag)) return false;
      continue;
    }
    int length = 0;
    if (!input.ReadVarintSizeAsInt(&length) || length > input.BytesUntilLimit()) return false;
    const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    if (field == nullptr || field->message_type() == nullptr) {
      cost.heap_bytes += kHeapBytesPerString + GetPayloadExpansion(field) * length;
      if (!input.Skip(length)) return false;
      continue;
    }
    cost.repeated_message_count += field->is_repeated() ? 1 : 0;
    const auto [outer_limit, remaining_depth] = input.IncrementRecursionDepthAndPushLimit(length);
    if (remaining_depth < 0 || !AccumulateParseCost(input, *field->message_type(), cost) ||
        !input.DecrementRecursionDepthAndPopLimit(outer_limit))
      return false;
  }
  return input.ConsumedEntireMessage();
}

}  // namespace

bool IsCompressed(const grpc::ByteBuffer& buffer) {
  // ByteBuffer has no accessor for this flag, but gRPC asserts that it is exactly this pointer.
  static_assert(sizeof(grpc::ByteBuffer) == sizeof(void*));
  const grpc_byte_buffer* core_buffer = *reinterpret_cast<grpc_byte_buffer* const*>(&buffer);
  return core_buffer != nullptr && core_buffer->data.raw.compression != GRPC_COMPRESS_NONE;
}

absl::Status Decompress(grpc::ByteBuffer& buffer,
                        const std::function<absl::Status(size_t)>& check_size) {
  constexpr int kDetectGzipOrZlibHeader = MAX_WBITS + 32;
  z_stream stream{};
  int result = inflateInit2(&stream, kDetectGzipOrZlibHeader);
  const absl::Cleanup end_stream = [&] { inflateEnd(&stream); };
  std::vector<grpc::Slice> input;
  if (!buffer.Dump(&input).ok()) result = Z_DATA_ERROR;
  std::vector<grpc::Slice> output;
  std::vector<Bytef> block(64 << 10);
  auto next_slice = input.begin();
  while (result == Z_OK) {
    for (; stream.avail_in == 0 && next_slice != input.end(); ++next_slice) {
      stream.next_in = const_cast<Bytef*>(next_slice->begin());
      stream.avail_in = next_slice->size();
    }
    stream.next_out = block.data();
    stream.avail_out = block.size();
    result = inflate(&stream, Z_NO_FLUSH);
    RETURN_IF_ERROR(check_size(stream.total_out));
    if (stream.avail_out < block.size())
      output.emplace_back(block.data(), block.size() - stream.avail_out);
  }
  if (result != Z_STREAM_END || stream.total_in != buffer.Length())
    return MakeError(reason::kBadRequest, "the compressed request is truncated or corrupt");
  grpc::ByteBuffer(output.data(), output.size()).Swap(&buffer);
  return absl::OkStatus();
}

absl::StatusOr<size_t> EstimateParsedSize(grpc::ByteBuffer& buffer,
                                          const google::protobuf::Descriptor& type) {
  grpc::ProtoBufferReader reader(&buffer);
  CodedInputStream input(&reader);
  input.PushLimit(static_cast<int>(buffer.Length()));
  ParseCost cost;
  if (!AccumulateParseCost(input, type, cost)) return MakeBadRequestError(type);
  if (cost.repeated_message_count > kMaxObjectsPerCall) {
    return MakeError(reason::kTooLarge, "a request may have at most {} objects or vertices, got {}",
                     kMaxObjectsPerCall, cost.repeated_message_count);
  }
  return cost.heap_bytes;
}

absl::Status ParseRequest(grpc::ByteBuffer& buffer, google::protobuf::Message& request) {
  if (grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&buffer, &request).ok())
    return absl::OkStatus();
  return MakeBadRequestError(*request.GetDescriptor());
}

absl::Status ParseEnvelope(grpc::ByteBuffer& buffer, google::protobuf::Message& request) {
  constexpr int kMaxEnvelopeFieldBytes = 4096;
  const google::protobuf::Descriptor& type = *request.GetDescriptor();
  // The byte range of each field's last occurrence, which is the one that takes effect.
  std::map<int, std::pair<int, int>> ranges;
  {
    grpc::ProtoBufferReader reader(&buffer);
    CodedInputStream input(&reader);
    for (int begin = 0; const uint32_t tag = input.ReadTag(); begin = input.CurrentPosition()) {
      if (!WireFormatLite::SkipField(&input, tag)) return MakeBadRequestError(type);
      const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
      const int size = input.CurrentPosition() - begin;
      if (field != nullptr && field->message_type() == nullptr && size <= kMaxEnvelopeFieldBytes)
        ranges[field->number()] = {begin, size};
    }
  }
  for (const auto& [number, range] : ranges) {
    grpc::ProtoBufferReader reader(&buffer);
    CodedInputStream input(&reader);
    std::string bytes;
    if (!input.Skip(range.first) || !input.ReadString(&bytes, range.second) ||
        !request.MergeFromString(bytes))
      return MakeBadRequestError(type);
  }
  return absl::OkStatus();
}

absl::Status MakeBadRequestError(const google::protobuf::Descriptor& type) {
  return MakeError(reason::kBadRequest, "the call has no readable {}", std::string(type.name()));
}

}  // namespace anyview
