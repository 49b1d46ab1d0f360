// The parameters of one run, and the list of schemes that can run it.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace crypto {

// Thrown with the reason and the cure when this build cannot serve a cell.
struct Skip : std::runtime_error {
    using runtime_error::runtime_error;
};

class Cell {
public:
    // Each argument is key=value. An empty value is the same as no argument.
    explicit Cell(const std::vector<std::string> &arguments);

    bool has(const std::string &key) const { return values.count(key) != 0; }
    const std::string &text(const std::string &key) const;
    int number(const std::string &key, int least, int most) const;
    int number(const std::string &key, int least, int most, int fallback) const;
    void refuse_keys_other_than(const std::vector<std::string> &keys) const;

private:
    std::map<std::string, std::string> values;
};

using Bench = std::function<void(const Cell &)>;

// A static object of this type makes a scheme known to the program.
struct Scheme {
    Scheme(const char *name, std::initializer_list<const char *> parameters, Bench bench);
    static const Scheme &find(const std::string &name);

    std::vector<std::string> parameters;
    Bench bench;
};

} // namespace crypto
