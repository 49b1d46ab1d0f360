#include "algebra/common/random.hpp"

namespace crypto {

static Bytes &counter() {
    static Bytes value(32);
    return value;
}

void seed_random(std::string_view seed) { counter() = sha256(to_bytes(seed)); }

Bytes random_bytes(size_t length) {
    Bytes output;
    while (output.size() < length) {
        for (auto &byte : counter())
            if (++byte != 0)
                break;
        output = std::move(output) + sha256(counter());
    }
    output.resize(length);
    return output;
}

} // namespace crypto
