/* Touches so many kB, then prints its own peak memory in kB. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    size_t size = (size_t)atol(arguments[count - 1]) * 1024;
    volatile char *memory = malloc(size + 1);
    for (size_t i = 0; i < size; i += 1024)
        memory[i] = 1;
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %ld", &peak) != 1) {
    }
    printf("%ld\n", peak);
    return 0;
}
