#include <wattbench.h>

void *library_allocate(size_t size);
void *library_allocate_by_pointer(size_t size);

static void *kept(void *block) {
    wb_keep(block);
    return block;
}

static __attribute__((noinline)) void use_stack(size_t size) {
    char buffer[size];
    memset(buffer, 1, size);
    wb_keep(buffer);
}

int main(void) {
    void *earlier = malloc(50000), *aligned = NULL;
    WB_TIME("nothing") { wb_keep(&earlier); }
    WB_TIME("library") { free(library_allocate(1000)); }
    WB_TIME("pointer") { free(library_allocate_by_pointer(1100)); }
    WB_TIME("peak") {
        void *first = kept(malloc(300)), *second = kept(calloc(7, 100));
        free(first);
        free(kept(realloc(second, 900)));
    }
    WB_TIME("replace") {
        free(earlier);
        earlier = kept(malloc(50000));
    }
    WB_TIME("aligned") {
        wb_check("aligned", posix_memalign(&aligned, 64, 640) == 0);
        free(kept(aligned));
    }
    WB_TIME("stack") { use_stack(20000); }
    WB_TIME("deep") { use_stack(2000000); }
    free(earlier);
    return wb_finish();
}
