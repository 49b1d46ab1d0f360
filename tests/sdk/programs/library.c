/* A shared library that knows nothing of the SDK. */
#include <stdlib.h>

void *(*library_allocator)(size_t) = malloc;

void *library_allocate(size_t size) { return malloc(size); }
void *library_allocate_by_pointer(size_t size) { return library_allocator(size); }
