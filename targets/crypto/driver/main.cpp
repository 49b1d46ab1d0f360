// bench scheme=NAME [key=value]...
#include <wattbench.h>

#include "driver/scheme.hpp"

#include <cstdio>

using namespace crypto;

static void run(const Cell &cell) {
    const Scheme &scheme = Scheme::find(cell.text("scheme"));
    cell.refuse_keys_other_than(scheme.parameters);
    if (cell.has("backend") && cell.text("backend") != Backend::name)
        throw std::runtime_error("backend=" + cell.text("backend") +
                                 " was asked of a build with BACKEND=" + Backend::name);
    if (cell.has("operations"))
        choose_operations(cell.text("operations"));
    wb_fact(Backend::name, Backend::version().c_str());
    scheme.bench(cell);
    if (!any_was_chosen())
        throw std::runtime_error(cell.text("scheme") + " has none of the operations asked for");
}

int main(int count, char **words) {
    try {
        run(Cell({words + 1, words + count}));
    } catch (const Skip &reason) {
        wb_skip(nullptr, reason.what());
    } catch (const std::exception &error) {
        std::fprintf(stderr, "bench: %s\n", error.what());
        return 2;
    }
    return wb_finish();
}
