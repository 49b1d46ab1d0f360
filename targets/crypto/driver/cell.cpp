#include "driver/cell.hpp"

#include <algorithm>
#include <charconv>

namespace crypto {

using std::runtime_error;
using std::string;

Cell::Cell(const std::vector<string> &arguments) {
    for (const string &argument : arguments) {
        const auto equals = argument.find('=');
        if (equals == string::npos)
            throw runtime_error("'" + argument + "' is not key=value, such as scheme=ecdsa");
        const string key = argument.substr(0, equals), value = argument.substr(equals + 1);
        if (!value.empty() && !values.emplace(key, value).second)
            throw runtime_error(key + " is given twice");
    }
}

const string &Cell::text(const string &key) const {
    if (!has(key))
        throw runtime_error(key + "=... is missing");
    return values.at(key);
}

int Cell::number(const string &key, int least, int most) const {
    const string &digits = text(key);
    const char *end = digits.data() + digits.size();
    int value = 0;
    const auto parsed = std::from_chars(digits.data(), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || value < least || value > most)
        throw runtime_error(key + "=" + digits + " is not a whole number from " +
                            std::to_string(least) + " to " + std::to_string(most));
    return value;
}

int Cell::number(const string &key, int least, int most, int fallback) const {
    return has(key) ? number(key, least, most) : fallback;
}

void Cell::refuse_keys_other_than(const std::vector<string> &keys) const {
    string known;
    for (const string &key : keys)
        known += " " + key;
    for (const auto &given : values)
        if (std::find(keys.begin(), keys.end(), given.first) == keys.end())
            throw runtime_error(text("scheme") + " takes no " + given.first +
                                "; its parameters are" + known);
}

static std::map<string, const Scheme *> &schemes() {
    static std::map<string, const Scheme *> registered;
    return registered;
}

Scheme::Scheme(const char *name, std::initializer_list<const char *> own, Bench run)
    : parameters(own.begin(), own.end()), bench(std::move(run)) {
    parameters.insert(parameters.end(), {"scheme", "backend", "operations"});
    // An exception could not be caught this early, so find reports a name that is taken twice.
    if (!schemes().emplace(name, this).second)
        schemes()[name] = nullptr;
}

const Scheme &Scheme::find(const string &name) {
    string known;
    for (const auto &[other, scheme] : schemes()) {
        if (other == name && !scheme)
            throw runtime_error("two files in schemes/ register " + name + "; rename one scheme");
        if (other == name)
            return *scheme;
        known += " " + other;
    }
    throw runtime_error("no scheme is named '" + name + "'; this build has" + known);
}

} // namespace crypto
