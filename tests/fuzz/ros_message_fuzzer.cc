#include <cstdint>
#include <cstdlib>

#include "core/io/recording/ros_messages.h"

// The input is decoded as each type of message, in both encodings.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using anyview::MessageKind;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const char* encoding : {"cdr", "ros1"}) {
    const auto message = anyview::DecodePointCloud2(bytes, encoding);
    if (message.ok() && (message->cloud.size() > size || !Validate(message->cloud).ok()))
      std::abort();
    for (const MessageKind kind :
         {MessageKind::kTransforms, MessageKind::kOdometry, MessageKind::kStampedPose}) {
      const auto transforms = anyview::DecodeTransforms(bytes, encoding, kind);
      if (transforms.ok() && transforms->size() * sizeof(anyview::Pose) > size) std::abort();
    }
  }
  return 0;
}
