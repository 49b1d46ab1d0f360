/* Run as ./sort ALGORITHM COUNT. Put your own code in place of the two sorts. */
#include <wattbench.h>

#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right) {
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

static void library_sort(int *items, size_t count) { qsort(items, count, sizeof *items, compare); }

static void insertion_sort(int *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        int item = items[next];
        size_t place = next;
        for (; place > 0 && items[place - 1] > item; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static int is_sorted(const int *items, size_t count) {
    for (size_t index = 1; index < count; index++)
        if (items[index - 1] > items[index])
            return 0;
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    void (*sort)(int *, size_t) = strcmp(argv[1], "qsort") == 0 ? library_sort : insertion_sort;
    size_t count = strtoul(argv[2], NULL, 10);

    /* What stands outside WB_TIME is not timed. */
    int *shuffled = malloc(count * sizeof(int)), *items = malloc(count * sizeof(int));
    if (!shuffled || !items)
        return 1;
    for (size_t index = 0; index < count; index++)
        shuffled[index] = rand();

    WB_TIME("sort") {
        memcpy(items, shuffled, count * sizeof(int));
        sort(items, count);
        wb_keep(items);
    }
    wb_check("sort", is_sorted(items, count));

    free(shuffled);
    free(items);
    return wb_finish();
}
