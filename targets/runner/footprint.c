/* Linux counts the peak of the memory that a child leaves at exec, which after vfork is the
 * runner's. Most of that is library code which the runner will not need again soon. */
#include "runner.h"

bool footprint_grown;

#ifdef __linux__
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>

static bool has_patched_code(const struct dl_phdr_info *library) {
    for (int i = 0; i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_TEXTREL ||
                (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_TEXTREL))
                return true;
    }
    return false;
}

/* Pages that are the same as in the file come back by themselves. */
static int drop_clean_pages(struct dl_phdr_info *library, size_t size, void *page_size) {
    uintptr_t mask = *(uintptr_t *)page_size - 1;
    (void)size;
    if (!library->dlpi_name || library->dlpi_name[0] != '/' || has_patched_code(library))
        return 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t address = library->dlpi_addr + segment->p_vaddr;
        uintptr_t start = (address + mask) & ~mask, end = (address + segment->p_filesz) & ~mask;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && start < end)
            madvise((void *)start, end - start, MADV_DONTNEED);
    }
    return 0;
}

void footprint_shed(void) {
    if (!footprint_grown)
        return;
    footprint_grown = false;
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    int peak = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    dl_iterate_phdr(drop_clean_pages, &page_size);
    write_all(peak, "5", 1);
    close(peak);
}

#else

void footprint_shed(void) {}

#endif
