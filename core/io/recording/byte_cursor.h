#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace anyview {

// Reads untrusted bytes in order. A read past the end returns zero or an empty view, and makes ok()
// false from then on, so that a parser checks once after several reads.
class ByteCursor {
 public:
  // With a `max_alignment` above 1, a number is aligned to its size up to that value, as in CDR.
  explicit ByteCursor(std::string_view bytes, std::endian byte_order = std::endian::little,
                      size_t max_alignment = 1)
      : bytes_(bytes), byte_order_(byte_order), max_alignment_(max_alignment) {}

  std::string_view ReadBytes(uint64_t size) {
    ok_ = ok_ && size <= remaining_size();
    if (!ok_) return {};
    offset_ += size;
    return bytes_.substr(offset_ - size, size);
  }

  template <typename Number>
  Number ReadNumber() {
    ReadBytes(-offset_ & (std::min(sizeof(Number), max_alignment_) - 1));
    std::array<char, sizeof(Number)> copy{};
    std::ranges::copy(ReadBytes(sizeof(Number)), copy.begin());
    if (byte_order_ != std::endian::native) std::ranges::reverse(copy);
    return std::bit_cast<Number>(copy);
  }

  // Reads a 32-bit length and that many bytes.
  std::string_view ReadSizedBytes() { return ReadBytes(ReadNumber<uint32_t>()); }

  bool ok() const { return ok_; }
  size_t offset() const { return offset_; }
  size_t remaining_size() const { return bytes_.size() - offset_; }

 private:
  std::string_view bytes_;
  std::endian byte_order_;
  size_t max_alignment_;
  size_t offset_ = 0;
  bool ok_ = true;
};

}  // namespace anyview
