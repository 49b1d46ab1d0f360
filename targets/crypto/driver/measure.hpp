// Times an operation or, on the counting back end, counts what it does.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace crypto {

// A list with commas; empty means all.
void choose_operations(const std::string &names);
bool is_chosen(const char *operation);
bool any_was_chosen();

// These do nothing for an operation that is not chosen.
void repeat(const char *operation, const std::function<void()> &body, std::size_t counted_calls);
void check(const char *operation, bool correct);
void report_size(const char *operation, std::size_t bytes, std::size_t elements);
void skip(const char *operation, const std::string &reason);

// `is_right` judges the last result, outside the timed region. Counts are the mean over
// `counted_calls` calls.
template <class Body, class Judge>
void measure(const char *operation, Body body, Judge is_right, std::size_t counted_calls = 1) {
    std::optional<decltype(body())> last;
    repeat(
        operation, [&] { last.emplace(body()); }, counted_calls);
    if (last)
        check(operation, is_right(*last));
}

// For a body that must give true every time.
template <class Body>
void measure_true(const char *operation, Body body, std::size_t counted_calls = 1) {
    bool always = true;
    repeat(
        operation, [&] { always &= body(); }, counted_calls);
    check(operation, always);
}

} // namespace crypto
