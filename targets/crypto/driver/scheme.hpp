// All that a file in schemes/ needs to include.
#pragma once

#include "algebra/algebra.hpp"
#include "driver/cell.hpp"
#include "driver/measure.hpp"
#include "schemes/layout.hpp"

namespace crypto {

constexpr size_t message_bytes = 32;

inline void skip_if(const std::string &refusal) {
    if (!refusal.empty())
        throw Skip(refusal);
}

template <class A>
void use_curve(const Cell &cell) {
    const Curve &curve = find_curve(cell.text("curve"));
    skip_if(A::refusal(curve));
    use_curve<A>(curve);
}

template <class A>
std::string no_pairings() {
    return std::string("this ") + A::name + " build has no pairings; use backend=gmp";
}

// Takes a generic lambda (algebra, cell), which is compiled only if the back end has pairings, and
// called with the cell's curve in use.
template <class A = Backend, class Generic>
Bench with_pairing([[maybe_unused]] Generic bench) {
    return [=]([[maybe_unused]] const Cell &cell) {
        if constexpr (A::has_pairing) {
            if (!find_curve(cell.text("curve")).has_pairing())
                throw Skip(cell.text("curve") + " has no pairing; use a curve such as bls12-381");
            use_curve<A>(cell);
            bench(A(), cell);
        } else {
            throw Skip(no_pairings<A>());
        }
    };
}

// Reports the size of what `operation` makes, measures `decode`, and gives the decoded value.
template <class Format, class Value>
Value measure_decode(const char *operation, const Format &format, const Value &value) {
    const Wire sent = write(format, value);
    const auto decode = [&] { return read<Value>(format, sent.content()); };
    const auto is_same = [&](const std::optional<Value> &received) {
        return received && write(format, *received).content() == sent.content();
    };
    const auto received = decode();
    if (!is_same(received))
        throw std::runtime_error(std::string("what ") + operation + " makes does not decode");
    report_size(operation, sent.content().size(), sent.widths().size());
    measure("decode", decode, is_same);
    return *received;
}

struct Signing {
    const char *operation = "sign";
    size_t message_length = message_bytes;
    // Signatures verified in turn, so that no lucky exponent or trained branch sets the time.
    size_t variety = 8;
};

// Measures sign(message), decode, and verify(message, signature), and reports the size.
template <class Format, class Sign, class Verify>
void measure_signature(const Format &format, Sign sign, Verify verify,
                       const Signing &signing = {}) {
    using Signature = decltype(sign(Bytes()));
    std::vector<Bytes> messages;
    std::vector<Signature> received;
    for (size_t i = 0; i < signing.variety; i++) {
        messages.push_back(random_bytes(signing.message_length));
        const Wire sent = write(format, sign(messages[i]));
        received.push_back(read<Signature>(format, sent.content()).value());
    }
    size_t turn = 0;
    const auto next = [&] { return turn = (turn + 1) % signing.variety; };

    measure(
        signing.operation, [&] { return sign(messages[next()]); },
        [&](const Signature &signature) { return verify(messages[turn], signature); });
    measure_decode(signing.operation, format, received[0]);
    measure_true("verify", [&] {
        const size_t i = next();
        return verify(messages[i], received[i]);
    });
    check("verify", !verify(messages[0], received[1]));
}

} // namespace crypto
