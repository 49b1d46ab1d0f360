#include <wattbench.h>

void time_in_another_file(void) {
    WB_TIME("from C") { wb_keep(getenv("HOME")); }
}
