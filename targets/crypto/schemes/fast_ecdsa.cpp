// One signature at a time: ordinary, fast, friendly and guessing verification on one engine.
#include "schemes/fast/bench.hpp"
#include "schemes/fast/verifier.hpp"

using namespace crypto;
using namespace crypto::fast;

namespace {

using A = Backend;

// One message with its signature in each form.
struct Signed {
    KeyPair<A> key;
    Bytes message = random_bytes(message_bytes);
    Fast<A> fast = key.sign(digest());
    Ordinary<A> ordinary = to_ordinary(fast).value(), friendly = to_friendly(fast).value();

    Bytes digest() const { return sha256(message); }
};

Turns<Signed> signed_messages(const Cell &cell, Binary binary) {
    use_suitable_curve(cell, binary);
    return Turns<Signed>([] { return Signed(); });
}

// `accepts(input, digest)` must take each input's own digest, and no other.
template <class Accepts>
void measure_verify(const char *operation, Turns<Signed> &inputs, Accepts accepts) {
    const auto verify = [&] {
        const Signed &input = inputs.next();
        return accepts(input, input.digest());
    };
    measure_true(operation, verify, variety);
    check(operation, !accepts(inputs.last(), sha256({})));
}

// The back end's own ECDSA judges what is made.
bool is_valid(const Signed &input, const Ordinary<A> &signature) {
    return ecdsa_with<A>(A::Scalar(), input.key.point).verify(input.digest(), signature);
}

template <class Sums>
void bench_ordinary(const Cell &cell) {
    auto inputs = signed_messages(cell, Binary::allowed);
    const Verifier<A, Sums> verifier;
    const auto sign = [&] {
        const Signed &input = inputs.next();
        return to_ordinary(input.key.sign(input.digest())).value();
    };
    measure("sign", sign, [&](const auto &made) { return is_valid(inputs.last(), made); });
    measure_decode("sign", EcdsaFormat<A>(), inputs.last().ordinary);
    measure_verify("verify", inputs, [&](const Signed &input, const Bytes &digest) {
        return verifier.ordinary(input.key.point, digest, input.ordinary);
    });
}

template <class Sums>
void bench_fast(const Cell &cell) {
    auto inputs = signed_messages(cell, Binary::allowed);
    const Verifier<A, Sums> verifier;
    const auto sign = [&] {
        const Signed &input = inputs.next();
        return input.key.sign(input.digest());
    };
    const auto convert = [&] {
        const Signed &input = inputs.next();
        return verifier.to_fast(input.key.point, input.digest(), input.ordinary).value();
    };
    const auto is_right = [&](const Fast<A> &made) {
        return verifier.fast(inputs.last().key.point, inputs.last().digest(), made) &&
               is_valid(inputs.last(), to_ordinary(made).value());
    };
    measure("sign", sign, is_right);
    measure("convert", convert, is_right, variety);
    measure_decode("sign", FastFormat<A>(), inputs.last().fast);
    measure_verify("verify", inputs, [&](const Signed &input, const Bytes &digest) {
        return verifier.fast(input.key.point, digest, input.fast);
    });
}

void bench_friendly(const Cell &cell) {
    auto inputs = signed_messages(cell, Binary::refused);
    const Verifier<A> verifier;
    const auto sign = [&] {
        const Signed &input = inputs.next();
        return to_friendly(input.key.sign(input.digest())).value();
    };
    const auto convert = [&] {
        const Signed &input = inputs.next();
        const auto fast = verifier.to_fast(input.key.point, input.digest(), input.ordinary);
        return to_friendly(fast.value()).value();
    };
    const auto is_right = [&](const Ordinary<A> &made) {
        return verifier.friendly(inputs.last().key.point, inputs.last().digest(), made) &&
               is_valid(inputs.last(), made);
    };
    measure("sign", sign, is_right);
    measure("convert", convert, is_right, variety);
    measure_decode("sign", EcdsaFormat<A>(), inputs.last().friendly);
    measure_verify("verify", inputs, [&](const Signed &input, const Bytes &digest) {
        return verifier.friendly(input.key.point, digest, input.friendly);
    });
}

void bench_guessing(const Cell &cell) {
    auto inputs = signed_messages(cell, Binary::refused);
    const Verifier<A> verifier;
    const auto guess = [&](const Signed &input, const Bytes &digest, bool is_right) {
        const auto &[r, s] = input.friendly;
        return verifier.guessing(input.key.point, digest,
                                 {r, is_right ? s : A::Scalar::order() - s});
    };
    measure_verify("verify-best", inputs,
                   [&](const Signed &input, const Bytes &e) { return guess(input, e, true); });
    measure_verify("verify-worst", inputs,
                   [&](const Signed &input, const Bytes &e) { return guess(input, e, false); });
    // Right and wrong in turn, so that a short run does not depend on luck.
    bool right = false;
    measure_verify("verify", inputs, [&](const Signed &input, const Bytes &e) {
        return guess(input, e, right = !right);
    });
}

const Scheme schemes[] = {
    {"ordinary-ecdsa", {"curve"}, bench_ordinary<SparseSums<A>>},
    {"fast-ecdsa", {"curve"}, bench_fast<SparseSums<A>>},
    {"windowed-ordinary-ecdsa", {"curve"}, bench_ordinary<WindowedSums<A>>},
    {"windowed-fast-ecdsa", {"curve"}, bench_fast<WindowedSums<A>>},
    {"friendly-ecdsa", {"curve"}, bench_friendly},
    {"guessing-ecdsa", {"curve"}, bench_guessing},
};

} // namespace
