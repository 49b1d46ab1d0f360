// What the benchmarks of this folder's schemes share.
#pragma once

#include "driver/scheme.hpp"

namespace crypto::fast {

// Inputs are taken in turn, since the number of additions depends on them. Counts average over all.
constexpr size_t variety = std::string_view(Backend::name) == "count" ? 64 : 16;

template <class Input>
class Turns {
public:
    template <class Make>
    explicit Turns(Make make) {
        for (size_t i = 0; i < variety; i++)
            inputs.push_back(make());
    }
    const Input &next() { return inputs[turn = (turn + 1) % variety]; }
    const Input &last() const { return inputs[turn]; }

private:
    std::vector<Input> inputs;
    size_t turn = 0;
};

enum class Binary { allowed, refused };

inline void use_suitable_curve(const Cell &cell, Binary binary) {
    const Curve &curve = find_curve(cell.text("curve"));
    const bool is_binary = curve.family == Family::binary;
    if (is_binary && binary == Binary::refused)
        throw Skip("r does not determine R on a binary curve; use scheme=fast-ecdsa");
    if (!is_binary && std::string_view(curve.cofactor) != "1")
        throw Skip(cell.text("curve") + " has a cofactor, and checking R's subgroup would cost " +
                   "more than is gained; use a prime-order curve such as p256");
    use_curve<Backend>(cell);
}

inline size_t multiplier_bits(const Cell &cell, int least) {
    return size_t(cell.number("multiplier_bits", least, 512, 128));
}

} // namespace crypto::fast
