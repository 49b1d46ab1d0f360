#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace crypto {

using std::size_t;
using Bytes = std::vector<std::uint8_t>;

Bytes to_bytes(std::string_view text);
// Takes an odd number of digits too, and pads on the left to `width` bytes.
Bytes from_hex(std::string_view digits, size_t width = 0);
std::string to_hex(const Bytes &bytes);
Bytes slice(const Bytes &bytes, size_t start, size_t length);
Bytes operator+(Bytes left, const Bytes &right);
Bytes operator^(Bytes left, const Bytes &right);

constexpr size_t bytes_for(size_t bits) { return (bits + 7) / 8; }

} // namespace crypto
