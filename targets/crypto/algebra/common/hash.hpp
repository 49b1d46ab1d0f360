// SHA-256 and what is built on it. Every back end hashes with this, so hashing costs all the same.
#pragma once

#include "algebra/common/bytes.hpp"

#include <initializer_list>

namespace crypto {

Bytes sha256(const Bytes &message);

// RFC 9380's expand_message_xmd with SHA-256: at most 8160 bytes, under a tag of at most 255.
Bytes expand_message(std::string_view tag, const Bytes &message, size_t length);

// Joins the parts, each after its length in four big-endian bytes.
Bytes framed(std::initializer_list<Bytes> parts);

inline Bytes hash_bytes(std::string_view tag, std::initializer_list<Bytes> parts, size_t length) {
    return expand_message(tag, framed(parts), length);
}

// Reducing this many bytes modulo a number of `bits` bits leaves a bias under 2^-128.
constexpr size_t unbiased_bytes(size_t bits) { return bytes_for(bits + 128); }

template <class Integer>
Integer hash_below(const Integer &n, std::string_view tag, std::initializer_list<Bytes> parts) {
    return Integer::from_bytes(hash_bytes(tag, parts, unbiased_bytes(n.bits()))) % n;
}

} // namespace crypto
