#include <wattbench.h>

#include <stdint.h>

static uint32_t adler32(const unsigned char *data, size_t size) {
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < size; i++) {
        low = (low + data[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

int main(void) {
    unsigned char text[] = "Wikipedia";
    uint32_t sum;

    wb_keep(text);
    WB_TIME("adler32") {
        sum = adler32(text, sizeof text - 1);
        wb_keep(&sum);
    }
    wb_check("adler32", sum == 0x11E60398);
    wb_size("adler32", sizeof sum);
    return wb_finish();
}
