// A scheme lists the fields of its signature or ciphertext once, in `layout(Wire &, Value &)`.
// That list writes it, reads it, and gives its size.
#pragma once

#include "algebra/common/wire.hpp"

namespace crypto {

class Wire {
public:
    Wire() = default;
    explicit Wire(Bytes received) : reading(true), buffer(std::move(received)) {}

    void bytes(Bytes &value, size_t width) {
        field(
            value, width, [&] { return value; },
            [](Bytes raw) { return std::optional(std::move(raw)); });
    }
    template <class Integer>
    void integer(Integer &value, size_t width) {
        field(
            value, width, [&] { return value.to_bytes(width); },
            [](const Bytes &raw) { return std::optional(Integer::from_bytes(raw)); });
    }
    template <class Scalar>
    void scalar(Scalar &value) {
        field(
            value, Scalar::width(), [&] { return value.to_bytes(); }, Scalar::decode);
    }
    template <class G1>
    void g1(G1 &value) {
        point(value, g1_bytes());
    }
    template <class G2>
    void g2(G2 &value) {
        point(value, g2_bytes());
    }
    template <class GT>
    void gt(GT &value) {
        const size_t width = current_curve().field_bytes() * (current_curve().twist ? 12 : 2);
        field(
            value, width, [&] { return value.to_bytes(); }, GT::from_bytes);
    }

    const Bytes &content() const { return buffer; }
    const std::vector<size_t> &widths() const { return written; }
    bool was_read_whole() const { return valid && position == buffer.size(); }

private:
    template <class Point>
    void point(Point &value, size_t width) {
        field(
            value, width, [&] { return encode(value); },
            [&](const Bytes &raw) { return decode<Point>(raw, width); });
    }

    template <class Value, class Encode, class Decode>
    void field(Value &value, size_t width, Encode encoded, Decode decoded) {
        if (!reading) {
            buffer = std::move(buffer) + encoded();
            written.push_back(width);
        } else if (!valid || buffer.size() - position < width) {
            valid = false;
        } else if (auto found = decoded(slice(buffer, position, width))) {
            value = std::move(*found);
            position += width;
        } else {
            valid = false;
        }
    }

    bool reading = false, valid = true;
    Bytes buffer;
    size_t position = 0;
    std::vector<size_t> written;
};

template <class Format, class Value>
Wire write(const Format &format, Value value) {
    Wire wire;
    format.layout(wire, value);
    return wire;
}

template <class Value, class Format>
std::optional<Value> read(const Format &format, const Bytes &bytes) {
    Wire wire(bytes);
    Value value;
    format.layout(wire, value);
    if (!wire.was_read_whole())
        return std::nullopt;
    return value;
}

// The format of a signature that is only bytes.
struct Opaque {
    size_t width;
    void layout(Wire &wire, Bytes &value) const { wire.bytes(value, width); }
};

} // namespace crypto
