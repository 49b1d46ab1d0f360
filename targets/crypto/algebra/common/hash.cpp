#include "algebra/common/hash.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace crypto {
namespace {

using Word = std::uint32_t;
using State = std::array<Word, 8>;
using Digest = std::array<std::uint8_t, 32>;
constexpr size_t block_bytes = 64;

// FIPS 180-4, sections 4.2.2 and 5.3.3.
constexpr Word round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
constexpr State initial_state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

constexpr Word rotate(Word x, int n) { return x >> n | x << (32 - n); }

void compress(State &state, const std::uint8_t *block) {
    Word w[64];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = Word(block[0]) << 24 | Word(block[1]) << 16 | Word(block[2]) << 8 | block[3];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
               w[i - 7] + (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    auto [a, b, c, d, e, f, g, h] = state;
    for (int i = 0; i < 64; i++) {
        const Word t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (g ^ (e & (f ^ g))) +
                        round_constants[i] + w[i];
        const Word t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) | (c & (a | b)));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    const State mixed = {a, b, c, d, e, f, g, h};
    for (size_t i = 0; i < state.size(); i++)
        state[i] += mixed[i];
}

class Sha256 {
public:
    Sha256 &add_byte(std::uint64_t value) {
        block[length++ % block_bytes] = static_cast<std::uint8_t>(value);
        if (length % block_bytes == 0)
            compress(state, block);
        return *this;
    }

    template <class Range>
    Sha256 &add(const Range &bytes) {
        for (size_t done = 0; done < bytes.size();) {
            const size_t used = length % block_bytes;
            const size_t count = std::min(block_bytes - used, bytes.size() - done);
            std::copy_n(bytes.data() + done, count, block + used);
            done += count;
            length += count;
            if (length % block_bytes == 0)
                compress(state, block);
        }
        return *this;
    }

    Digest finish() {
        const std::uint64_t bits = length * 8;
        add_byte(0x80);
        while (length % block_bytes != block_bytes - 8)
            add_byte(0);
        for (int shift = 56; shift >= 0; shift -= 8)
            add_byte(bits >> shift);
        Digest digest;
        for (size_t i = 0; i < digest.size(); i++)
            digest[i] = static_cast<std::uint8_t>(state[i / 4] >> (24 - i % 4 * 8));
        return digest;
    }

private:
    State state = initial_state;
    std::uint8_t block[block_bytes] = {};
    std::uint64_t length = 0;
};

} // namespace

Bytes sha256(const Bytes &message) {
    const Digest digest = Sha256().add(message).finish();
    return Bytes(digest.begin(), digest.end());
}

Bytes expand_message(std::string_view tag, const Bytes &message, size_t length) {
    if (tag.size() > 255 || length > 255 * sizeof(Digest))
        throw std::runtime_error("a hash takes a tag of at most 255 bytes and gives at most 8160");
    static const Sha256 padded = Sha256().add(std::array<std::uint8_t, block_bytes>{});
    const auto finish = [&](Sha256 &hash, size_t index) {
        return hash.add_byte(index).add(tag).add_byte(tag.size()).finish();
    };
    const Digest seed =
        finish(Sha256(padded).add(message).add_byte(length >> 8).add_byte(length), 0);
    Bytes output(length);
    Digest block = {};
    for (size_t done = 0; done < length; done += block.size()) {
        for (size_t i = 0; i < block.size(); i++)
            block[i] ^= seed[i];
        block = finish(Sha256().add(block), done / block.size() + 1);
        std::copy_n(block.data(), std::min(block.size(), length - done), output.data() + done);
    }
    return output;
}

Bytes framed(std::initializer_list<Bytes> parts) {
    size_t total = 0;
    for (const Bytes &part : parts)
        total += 4 + part.size();
    Bytes joined;
    joined.reserve(total);
    for (const Bytes &part : parts) {
        for (int shift = 24; shift >= 0; shift -= 8)
            joined.push_back(static_cast<std::uint8_t>(part.size() >> shift));
        joined.insert(joined.end(), part.begin(), part.end());
    }
    return joined;
}

} // namespace crypto
