// The algebra as a stack calculator. Each line of input is a program, and its answer is a line with
// the byte strings that it left, in hexadecimal: or "rejected", or "error" and what was thrown.
// "=HEX" pushes bytes, which also stand for scalars. G1, G2 and GT each have a stack of their own.
#include "algebra/algebra.hpp"

#include <iostream>
#include <sstream>
#include <stdexcept>

using namespace crypto;
using Integer = Backend::Integer;
using Number = Backend::Scalar;
using G1 = Backend::G1;
using G2 = Backend::G2;
using GT = Backend::GT;

namespace {

struct Rejected {};

template <class T>
std::vector<T> stack;

template <class T>
void push(const T &value) {
    stack<T>.push_back(value);
}

template <class T>
void push(const std::optional<T> &value) {
    if (!value)
        throw Rejected{};
    push(*value);
}

void push(bool value) { push(Bytes{value}); }

template <class T>
T pop() {
    if (stack<T>.empty())
        throw std::runtime_error("empty stack");
    const T value = stack<T>.back();
    stack<T>.pop_back();
    return value;
}

Integer pop_integer() { return Integer::from_bytes(pop<Bytes>()); }
Number pop_scalar() { return Number(pop_integer()); }

std::string pop_text() {
    const Bytes bytes = pop<Bytes>();
    return {bytes.begin(), bytes.end()};
}

template <class P>
void two_points(const std::string &word) {
    const P q = pop<P>(), p = pop<P>();
    if (word == "add") {
        push(p + q);
    } else if (word == "subtract") {
        push(p - q);
    } else if (word == "equal") {
        push(p == q);
    } else if (word == "mul2") {
        const Number b = pop_scalar(), a = pop_scalar();
        push(P::mul2(a, p, b, q));
    } else {
        throw std::runtime_error("unknown word " + word);
    }
}

template <class P>
void points(const std::string &word, size_t encoded_bytes) {
    if (word == "infinity") {
        push(P());
    } else if (word == "generator") {
        push(P::generator());
    } else if (word == "mul_generator") {
        push(P::mul_generator(pop_scalar()));
    } else if (word == "mul_generator_add") {
        const Number b = pop_scalar(), a = pop_scalar();
        push(P::mul_generator_add(a, b, pop<P>()));
    } else if (word == "mul") {
        push(pop_scalar() * pop<P>());
    } else if (word == "negate") {
        push(-pop<P>());
    } else if (word == "doubled") {
        push(pop<P>().doubled());
    } else if (word == "normalized") {
        push(pop<P>().normalized());
    } else if (word == "in_subgroup") {
        push(pop<P>().in_subgroup());
    } else if (word == "encode") {
        push(encode(pop<P>()));
    } else if (word == "decode") {
        push(decode<P>(pop<Bytes>(), encoded_bytes));
    } else if (word == "from_affine") {
        const Bytes y = pop<Bytes>();
        push(P::from_affine(pop<Bytes>(), y));
    } else if (word == "lift_even" || word == "lift_odd") {
        push(P::lift_x(pop<Bytes>(), word == "lift_odd"));
    } else if (word == "hash") {
        const Bytes message = pop<Bytes>();
        push(P::hash(pop_text(), message));
    } else if (word == "show") {
        const P p = pop<P>();
        push(p.is_infinity() ? Bytes{0} : p.affine().x + p.affine().y);
    } else {
        two_points<P>(word);
    }
}

void target(const std::string &word) {
    if (word == "one") {
        push(GT());
    } else if (word == "pair") {
        push(Backend::pair(pop<G1>(), pop<G2>()));
    } else if (word == "pair_product") {
        std::vector<std::pair<G1, G2>> pairs;
        while (!stack<G1>.empty())
            pairs.emplace_back(pop<G1>(), pop<G2>());
        push(Backend::pair_product(pairs));
    } else if (word == "multiply") {
        push(pop<GT>() * pop<GT>());
    } else if (word == "pow") {
        push(pop<GT>().pow(pop_scalar()));
    } else if (word == "inverse") {
        push(pop<GT>().inverse());
    } else if (word == "equal") {
        push(pop<GT>() == pop<GT>());
    } else if (word == "show") {
        push(pop<GT>().to_bytes());
    } else if (word == "decode") {
        push(GT::from_bytes(pop<Bytes>()));
    } else {
        throw std::runtime_error("unknown word " + word);
    }
}

void integers(const std::string &word) {
    const Integer n = pop_integer();
    const auto push_residue = [&](const Integer &a) { push(a.to_bytes(bytes_for(n.bits()))); };
    if (word == "is_prime")
        return push(n.is_prime());
    const Integer b = pop_integer();
    if (word == "inverse")
        return push_residue(b.inverse_mod(n));
    if (word == "fit")
        return push_residue(b);
    const Integer a = pop_integer();
    if (word == "difference")
        return push_residue((a - b) % n);
    const Backend::Modulus modulus(n);
    push_residue(word == "pow" ? modulus.pow(a, b) : modulus.mul(a, b));
}

void select(const std::string &name) {
    const Curve &curve = find_curve(name);
    use_curve<Backend>(curve);
    for (const char *hex : {curve.p, curve.order, curve.cofactor, curve.a, curve.b})
        push(from_hex(hex));
    if (curve.twist)
        for (const char *hex : {curve.twist->cofactor, curve.twist->b[0], curve.twist->b[1]})
            push(from_hex(hex));
}

void execute(const std::string &token) {
    const size_t dot = token.find('.');
    const std::string kind = token.substr(0, dot), word = token.substr(dot + 1);
    if (token[0] == '=')
        push(from_hex(token.substr(1)));
    else if (kind == "curve")
        select(word);
    else if (kind == "g1")
        points<G1>(word, g1_bytes());
    else if (kind == "g2")
        points<G2>(word, g2_bytes());
    else if (kind == "gt")
        target(word);
    else
        integers(word);
}

std::string answer(const std::string &line) {
    stack<Bytes>.clear();
    stack<G1>.clear();
    stack<G2>.clear();
    stack<GT>.clear();
    std::istringstream tokens(line);
    try {
        for (std::string token; tokens >> token;)
            execute(token);
    } catch (const Rejected &) {
        return "rejected";
    } catch (const std::runtime_error &error) {
        return std::string("error ") + error.what();
    }
    std::string text;
    for (const Bytes &bytes : stack<Bytes>)
        text += to_hex(bytes) + " ";
    return text;
}

} // namespace

int main() {
    for (std::string line; std::getline(std::cin, line);)
        std::cout << answer(line) << std::endl;
}
