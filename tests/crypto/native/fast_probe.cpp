// Answers one request a line about the fast ECDSA schemes. Arguments are hexadecimal.
#include "schemes/fast/agreement.hpp"
#include "schemes/fast/batch.hpp"

#include <iostream>
#include <sstream>

using namespace crypto;
using namespace crypto::fast;
using A = Backend;

struct Request : std::istringstream {
    using std::istringstream::istringstream;
    std::string word() {
        std::string text;
        *this >> text;
        return text;
    }
    Bytes bytes() { return from_hex(word()); }
    A::Integer integer() { return A::Integer::from_bytes(bytes()); }
    // "0 0" is infinity. Throws for a point off the curve.
    A::G1 point() {
        const std::string x = word(), y = word();
        const size_t width = current_curve().field_bytes();
        return x == "0" && y == "0"
                   ? A::G1()
                   : A::G1::from_affine(from_hex(x, width), from_hex(y, width)).value();
    }
    Fast<A> fast() { return {point(), integer()}; }
};

static std::string hex(const A::Integer &k) {
    return (k < A::Integer(0) ? "-" : "") + to_hex(k.to_bytes(80)) + " ";
}
static std::string flag(bool value) { return value ? "1 " : "0 "; }

template <class Protocol>
static std::string agreement(const Party<A> &party, const A::G1 &Q) {
    return to_hex(agree<Protocol>(party).value_or(Bytes{0})) + " " +
           to_hex(combined<Protocol>(party, Q, 128).value_or(Bytes{0})) + " ";
}

static std::string answer(Request in) {
    static std::optional<Verifier<A>> sparse;
    static std::optional<Verifier<A, WindowedSums<A>>> windowed;
    const std::string command = in.word();
    if (command == "use") {
        const Curve &c = find_curve(in.word());
        use_curve<A>(c);
        sparse.emplace();
        windowed.emplace();
        std::string constants;
        for (const char *constant : {c.p, c.a, c.b, c.gx, c.gy, c.order})
            constants += std::string(constant) + " ";
        return constants;
    }
    if (command == "fraction") {
        const auto [top, bottom] = half_size_fraction(in.integer(), A::Scalar::order());
        return hex(top) + hex(bottom);
    }
    if (command == "batch") {
        Batch<A> batch;
        for (int keys = std::stoi(in.word(), nullptr, 16); keys > 0; keys--)
            batch.keys.push_back(in.point());
        while (!in.eof())
            batch.items.push_back({in.bytes().at(0), in.bytes(), in.fast()});
        const BatchVerifier<A> verifier(128);
        std::string out = flag(verifier.verify(batch));
        for (const size_t place : verifier.find_bad(batch))
            out += hex(A::Integer(long(place)));
        return out;
    }
    const A::G1 Q = in.point();
    if (command == "agree") {
        Party<A> party;
        for (KeyPair<A> *key : {&party.own, &party.own_ephemeral}) {
            key->secret = A::Scalar(in.integer());
            key->point = A::G1::mul_generator(key->secret);
        }
        party.peer = {in.point(), in.fast()};
        party.peer_ephemeral = in.point();
        return agreement<Ecdh<A>>(party, Q) + agreement<Ecmqv<A>>(party, Q);
    }
    const Bytes digest = in.bytes();
    if (command == "fast") {
        const Fast<A> signature = in.fast();
        return flag(sparse->fast(Q, digest, signature)) +
               flag(windowed->fast(Q, digest, signature));
    }
    const Ordinary<A> signature{in.integer(), in.integer()};
    if (command == "friendly")
        return flag(sparse->friendly(Q, digest, signature));
    if (command == "convert")
        return hex(to_friendly(sparse->to_fast(Q, digest, signature).value()).value().s);
    return flag(sparse->ordinary(Q, digest, signature)) +
           flag(windowed->ordinary(Q, digest, signature)) +
           flag(ecdsa_with<A>(A::Scalar(), Q).verify(digest, signature)) +
           (current_curve().family == Family::binary
                ? ""
                : flag(sparse->guessing(Q, digest, signature)));
}

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        try {
            std::cout << answer(Request(line)) << std::endl;
        } catch (const std::bad_optional_access &) {
            std::cout << "refused" << std::endl;
        }
    }
}
