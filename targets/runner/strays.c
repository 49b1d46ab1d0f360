/* Processes that have left their job's group. Only Linux lets them be found, in /proc. */
#include "runner.h"

#include <dirent.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#define MARK "WATTBENCH_RUNNER"
#define PATIENCE_NS (2 * SECOND)

void strays_adopt(void) {
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

/* Says whether it killed any. */
static bool kill_all(bool (*chosen)(long pid)) {
    DIR *processes = opendir("/proc");
    bool any = false;
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        long pid = atol(entry->d_name);
        if (pid > 0 && pid != getpid() && chosen(pid))
            any |= !kill((pid_t)pid, SIGKILL);
    }
    if (processes)
        closedir(processes);
    return any;
}

static bool is_child(long pid) {
    char path[64], text[256];
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    read_text(path, text, sizeof text);
    /* "pid (name) state parent", where the name may hold anything. */
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > 4 && atol(name_end + 4) == getpid();
}

void strays_kill_children(void) {
    int64_t deadline = now_ns() + PATIENCE_NS;
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped)
            continue;
        if (!kill_all(is_child) || now_ns() > deadline)
            return;
        sleep_ns(MILLISECOND);
    }
}

static const char *mark(void) {
    static char variable[sizeof MARK + PATH_SIZE] = MARK "=";
    if (!variable[sizeof MARK] && !getcwd(variable + sizeof MARK, PATH_SIZE))
        fail_in_folder("find the runner's path");
    return variable;
}

void strays_mark(void) { putenv((char *)mark()); }

static bool is_marked(long pid) {
    char path[64];
    bool marked = false;
    snprintf(path, sizeof path, "/proc/%ld/environ", pid);
    struct reader file = {.fd = open(path, O_RDONLY | O_CLOEXEC)};
    while (reader_fill(&file) > 0) {
    }
    buffer_add(&file.held, "", 1);
    for (size_t at = 0; at < file.held.size; at += strlen(file.held.data + at) + 1)
        marked |= !strcmp(file.held.data + at, mark());
    reader_close(&file);
    return marked;
}

void strays_kill_marked(void) {
    int64_t deadline = now_ns() + PATIENCE_NS;
    while (kill_all(is_marked) && now_ns() < deadline)
        sleep_ns(MILLISECOND);
}
