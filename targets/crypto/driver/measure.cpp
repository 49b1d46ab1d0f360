#include <wattbench.h>

#include "driver/measure.hpp"

#include "algebra/algebra.hpp"
#include "algebra/common/tally.hpp"

namespace crypto {
namespace {

constexpr bool counting = std::string_view(Backend::name) == "count";
std::string chosen;
bool matched = false;

void report_tally(const char *operation, const Tally &sum, size_t calls) {
    const std::pair<const char *, unsigned long> counters[] = {
        {"exponentiations", sum.exp_zn + sum.exp_g1 + sum.exp_g2 + sum.exp_gt},
        {"exp_zn", sum.exp_zn},
        {"exp_g1", sum.exp_g1},
        {"exp_g2", sum.exp_g2},
        {"exp_gt", sum.exp_gt},
        {"pairings", sum.pairings},
        {"curve_hashes", sum.curve_hashes},
        {"inversions", sum.inversions},
        {"point_additions", sum.point_additions},
        {"point_doublings", sum.point_doublings}};
    for (const auto &[name, count] : counters)
        wb_counter(operation, name, double(count) / double(calls), "", WB_LESS_IS_BETTER);
}

} // namespace

void choose_operations(const std::string &names) { chosen = names; }

bool is_chosen(const char *operation) {
    const bool listed =
        chosen.empty() ||
        ("," + chosen + ",").find("," + std::string(operation) + ",") != std::string::npos;
    matched |= listed;
    return listed;
}

bool any_was_chosen() { return matched; }

void repeat(const char *operation, const std::function<void()> &body, size_t counted_calls) {
    seed_random(operation);
    if (is_chosen(operation) && counting) {
        tally = {};
        for (size_t call = 0; call < counted_calls; call++)
            body();
        report_tally(operation, tally, counted_calls);
    } else if (is_chosen(operation)) {
        wb_time(operation, std::cref(body));
    }
    // Keys made later must not depend on how many calls there was time for.
    seed_random(std::string("after ") + operation);
}

void check(const char *operation, bool correct) {
    if (is_chosen(operation))
        wb_check(operation, correct);
}

void report_size(const char *operation, size_t bytes, size_t elements) {
    if (!is_chosen(operation))
        return;
    wb_size(operation, bytes);
    if (counting)
        wb_counter(operation, "elements", double(elements), "", WB_LESS_IS_BETTER);
}

void skip(const char *operation, const std::string &reason) {
    if (is_chosen(operation))
        wb_skip(operation, reason.c_str());
}

} // namespace crypto
