#include <wattbench.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

extern "C" void time_in_another_file(void);

int main(int count, char **) {
    struct alignas(128) Wide {
        char bytes[256];
    };
    uint64_t seed = 3;
    wb_time("vector", [] { return std::vector<char>(3000); });
    wb_time("aligned", [] { return std::make_unique<Wide>(); });
    wb_time("thread", [] { std::thread([] { wb_keep(std::vector<char>(90000).data()); }).join(); });
    wb_time(std::string(40, 'x').c_str(), [&]() -> uint64_t & { return seed; });
    wb_time("locals", [] {
        char buffer[8000] = {};
        wb_keep(buffer);
    });
    wb_time("pure", [seed] {
        uint64_t value = seed;
        for (int i = 0; i < 1000; i++)
            value = value * value + 1;
        return value;
    });
    time_in_another_file();
    try {
        if (count > 1)
            wb_time("throws", [] { throw 1; });
    } catch (int) {
    }
    return wb_finish();
}
