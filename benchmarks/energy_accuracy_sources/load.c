/* Operations whose true length is known: `load native|command SECONDS`. */
#include <wattbench.h>

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Straight from the kernel, past the wrong clock that the harness sees. */
static double true_seconds(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

/* Each call ends on a fixed grid, so the mean length holds even if the process is held up. */
static void spin(double seconds) {
    static double deadline;
    deadline = (deadline ? deadline : true_seconds()) + seconds;
    while (true_seconds() < deadline) {
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    double seconds = atof(argv[2]);
    if (strcmp(argv[1], "command") == 0) {
        spin(seconds);
        return 0;
    }
    WB_TIME("spin") { spin(seconds); }
    return wb_finish();
}
