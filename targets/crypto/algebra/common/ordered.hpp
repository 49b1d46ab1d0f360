#pragma once

namespace crypto {

// Gives the six comparisons to a class that has `int compare(const T &) const`.
template <class T>
struct Ordered {
    friend bool operator==(const T &a, const T &b) { return a.compare(b) == 0; }
    friend bool operator!=(const T &a, const T &b) { return a.compare(b) != 0; }
    friend bool operator<(const T &a, const T &b) { return a.compare(b) < 0; }
    friend bool operator<=(const T &a, const T &b) { return a.compare(b) <= 0; }
    friend bool operator>(const T &a, const T &b) { return a.compare(b) > 0; }
    friend bool operator>=(const T &a, const T &b) { return a.compare(b) >= 0; }
};

} // namespace crypto
