/* The runner's parts by themselves. It is linked in place of main.c. */
#include "runner.h"

#include <assert.h>

struct options options;

static struct reader reader_of(const struct buffer *frame, size_t size) {
    struct reader reader = {.fd = -1};
    buffer_add(&reader.held, frame->data, size);
    return reader;
}

static void frames_survive_only_whole_and_unchanged(void) {
    struct buffer sent = {0};
    struct frame got;
    frame_begin(&sent, 'K');
    put_number(&sent, INT64_MIN + 1);
    put_bytes(&sent, "a\0\xff", 4);
    frame_end(&sent);
    for (size_t size = 0; size < sent.size; size++) {
        struct reader cut = reader_of(&sent, size), changed = reader_of(&sent, sent.size);
        changed.held.data[size] ^= 1;
        assert(reader_parse(&cut, &got) == FRAME_SHORT);
        assert(reader_parse(&changed, &got) != FRAME_WHOLE);
        reader_close(&cut);
        reader_close(&changed);
    }
    struct reader whole = reader_of(&sent, sent.size);
    struct buffer pointers = {0};
    assert(reader_parse(&whole, &got) == FRAME_WHOLE && got.kind == 'K');
    assert(take_number(&got) == INT64_MIN + 1);
    list_words(&pointers, take_words(&got));
    char **words = end_list(&pointers);
    assert(!strcmp(words[0], "a") && !strcmp(words[1], "\xff") && !words[2]);
    assert(take_number(&got) == 0 && !take_word(&got)[0]);
    buffer_free(&pointers);
    reader_close(&whole);
    buffer_free(&sent);
}

static void malformed_fields_stay_within_their_frame(void) {
    srand(1);
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + (size_t)rand() % 40;
        struct frame frame = {.rest = {malloc(size), size}};
        char *start = frame.rest.data;
        for (size_t i = 0; i < size; i++)
            start[i] = (char)(rand() % 4 ? 0 : rand() % 2 ? rand() % 24 : rand());
        for (int field = 0; field < 4; field++)
            assert(strlen(take_word(&frame)) < size);
        assert(frame.rest.data + frame.rest.size == start + size);
        free(start);
    }
}

static void a_capture_keeps_the_exact_tail(void) {
    struct capture capture = {0};
    char chunk[6000];
    size_t total = 0;
    capture_open(&capture, false);
    for (int round = 0; round < 300; round++) {
        size_t size = 1 + (size_t)rand() % (round % 2 ? sizeof chunk : 50);
        for (size_t i = 0; i < size; i++)
            chunk[i] = (char)(total++ % 127);
        assert(write_all(capture.ends[1], chunk, size));
        capture_drain(&capture);
        struct bytes tail = capture_tail(&capture);
        assert(capture.total == total && tail.size == (total < TAIL_BYTES ? total : TAIL_BYTES));
        for (size_t i = 0; i < tail.size; i++)
            assert((size_t)tail.data[i] == (total - tail.size + i) % 127);
    }
    capture_close(&capture);
    buffer_free(&capture.kept);
}

static int64_t flags_between(int64_t before, int64_t after) {
    struct observed seen = {0};
    noise_compare(&(struct state){.pi_flags = before}, &(struct state){.pi_flags = after}, &seen);
    return seen.pi_flags;
}

static void only_present_or_new_flags_disturb(void) {
    assert(flags_between(0x50000, 0x50000) == 0);
    assert(flags_between(0x50000, 0) == 0);
    assert(flags_between(0x10000, 0x50000) == 4);
    assert(flags_between(0x50005, 0x50000) == 5);
    assert(flags_between(0x80000, 0x80008) == 8);
    assert(flags_between(UNKNOWN, 0x50000) == 0);
}

int main(void) {
    frames_survive_only_whole_and_unchanged();
    malformed_fields_stay_within_their_frame();
    a_capture_keeps_the_exact_tail();
    only_present_or_new_flags_disturb();
    return 0;
}
