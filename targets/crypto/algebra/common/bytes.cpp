#include "algebra/common/bytes.hpp"

#include <algorithm>
#include <stdexcept>

namespace crypto {

static constexpr std::string_view hex_digits = "0123456789abcdef";

Bytes to_bytes(std::string_view text) { return Bytes(text.begin(), text.end()); }

Bytes from_hex(std::string_view digits, size_t width) {
    Bytes bytes(std::max(width, (digits.size() + 1) / 2));
    for (size_t place = 0; place < digits.size(); place++) {
        const size_t value = hex_digits.find(digits[digits.size() - 1 - place]);
        if (value == std::string_view::npos)
            throw std::runtime_error("not lower-case hexadecimal: " + std::string(digits));
        bytes[bytes.size() - 1 - place / 2] |= static_cast<std::uint8_t>(value << place % 2 * 4);
    }
    return bytes;
}

std::string to_hex(const Bytes &bytes) {
    std::string digits;
    for (const auto byte : bytes) {
        digits += hex_digits[byte >> 4];
        digits += hex_digits[byte & 15];
    }
    return digits;
}

Bytes slice(const Bytes &bytes, size_t start, size_t length) {
    if (start > bytes.size() || length > bytes.size() - start)
        throw std::runtime_error("a slice reaches past the end of its bytes");
    return Bytes(bytes.data() + start, bytes.data() + start + length);
}

Bytes operator+(Bytes left, const Bytes &right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

Bytes operator^(Bytes left, const Bytes &right) {
    if (left.size() != right.size())
        throw std::runtime_error("exclusive or of byte strings of different lengths");
    for (size_t i = 0; i < left.size(); i++)
        left[i] ^= right[i];
    return left;
}

} // namespace crypto
