#include "runner.h"

#define QUEUE_FILE "runner.jobs"

extern char **environ;

int64_t queue_last_id;
static int appending = -1;
static struct reader list = {.fd = -1};
static struct job next;
static bool next_read;

static void cut(int64_t size, int64_t next_offset) {
    reader_close(&list);
    list.fd = open_in_folder(QUEUE_FILE, O_RDONLY);
    if (ftruncate(appending, size) || lseek(list.fd, next_offset, SEEK_SET) < 0)
        fail_in_folder("cut the job list");
    next_read = false;
}

void queue_open(int64_t done) {
    struct frame job;
    int64_t size = 0, next_offset = 0;
    appending = open_in_folder(QUEUE_FILE, O_WRONLY | O_APPEND);
    list.fd = open_in_folder(QUEUE_FILE, O_RDONLY);
    queue_last_id = done;
    while (reader_next(&list, &job)) {
        int64_t id = take_number(&job);
        if (id > done && id != queue_last_id + 1)
            break;
        size += (int64_t)job.whole.size;
        if (id > done)
            queue_last_id = id;
        else
            next_offset = size;
    }
    cut(size, next_offset);
}

void queue_clear(int64_t done) {
    cut(0, 0);
    queue_sync();
    queue_last_id = done;
}

void queue_add(struct frame *job) {
    int64_t id = take_number(job);
    if (id != queue_last_id + 1)
        fail("job %lld came after job %lld", (long long)id, (long long)queue_last_id);
    if (!write_all(appending, job->whole.data, job->whole.size))
        fail_in_folder("write the job list");
    queue_last_id = id;
}

void queue_sync(void) {
    if (fsync(appending))
        fail_in_folder("write the job list");
}

static char **take_list(struct frame *job, struct buffer *pointers) {
    buffer_clear(pointers);
    list_words(pointers, take_words(job));
    return end_list(pointers);
}

static bool sets_same_name(struct bytes added, const char *variable) {
    size_t length = strcspn(variable, "=") + 1;
    for (char *word = added.data; word < added.data + added.size; word += strlen(word) + 1)
        if (!strncmp(word, variable, length))
            return true;
    return false;
}

static char **take_environment(struct frame *job, struct buffer *pointers) {
    struct bytes added = take_words(job);
    buffer_clear(pointers);
    list_words(pointers, added);
    for (char **variable = environ; *variable; variable++)
        if (!sets_same_name(added, *variable))
            buffer_add(pointers, variable, sizeof *variable);
    return end_list(pointers);
}

const struct job *queue_peek(void) {
    static struct buffer argv, before, after, environment;
    struct frame job;
    if (next_read)
        return &next;
    if (!reader_next(&list, &job)) {
        /* The list was damaged after it was checked. A successor cuts it there. */
        if (list.used < list.held.size)
            _exit(1);
        return NULL;
    }
    next.id = take_number(&job);
    next.timeout_ns = take_number(&job);
    next.window_ns = take_number(&job);
    next.keep_output = take_number(&job);
    next.alone = take_number(&job);
    next.cwd = take_word(&job);
    next.argv = take_list(&job, &argv);
    next.before = take_list(&job, &before);
    next.after = take_list(&job, &after);
    next.environment = take_environment(&job, &environment);
    next.group = take_number(&job);
    next_read = true;
    return &next;
}

void queue_pop(void) { next_read = false; }
