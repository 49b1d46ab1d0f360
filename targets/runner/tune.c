/* Each setting's old value is on the disk before the setting changes. */
#include "runner.h"

#include <glob.h>

#define JOURNAL_FILE "runner.tuned"
#define VALUE_SIZE 64

static const struct knob {
    const char *pattern, *value;
} knobs[] = {
    {"devices/system/cpu/cpufreq/policy*/scaling_governor", "performance"},
    {"devices/system/cpu/intel_pstate/no_turbo", "1"},
    {"devices/system/cpu/cpufreq/boost", "0"},
};

/* Kept open, so that the settings are put back even if the folder is deleted. */
static int journal = -1;

void tune_open(void) { journal = open_in_folder(JOURNAL_FILE, O_RDWR | O_APPEND); }

static bool holds(const char *path, const char *value) {
    char found[VALUE_SIZE];
    return read_text(path, found, sizeof found) && !strcmp(found, value);
}

static bool set(const char *path, const char *value) {
    char output[VALUE_SIZE];
    if (holds(path, value))
        return true;
    int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (fd >= 0) {
        dprintf(fd, "%s\n", value);
        close(fd);
    } else if (errno == EACCES) {
        char *argv[] = {"sh",         "-c",          "echo \"$1\" | sudo -n tee \"$0\"",
                        (char *)path, (char *)value, NULL};
        run_helper(argv, output, sizeof output);
    }
    return holds(path, value);
}

static void remember(const char *path) {
    char old[VALUE_SIZE];
    struct buffer entry = {0};
    read_text(path, old, sizeof old);
    frame_begin(&entry, 'T');
    put_bytes(&entry, boot_id(), strlen(boot_id()) + 1);
    put_bytes(&entry, path, strlen(path) + 1);
    put_bytes(&entry, old, strlen(old) + 1);
    frame_end(&entry);
    if (!write_all(journal, entry.data, entry.size) || fsync(journal))
        fail_in_folder("note the settings that tune changes");
    buffer_free(&entry);
}

/* Gives how many files the knob has. */
static size_t turn(const struct knob *knob) {
    glob_t found;
    if (glob(sysfs("%s", knob->pattern), 0, NULL, &found))
        return 0;
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        const char *path = found.gl_pathv[i];
        if (holds(path, knob->value))
            continue;
        remember(path);
        if (!set(path, knob->value)) {
            notice(true,
                   "tune could not write %s to %s; log in as root, or allow `sudo tee` "
                   "without a password",
                   knob->value, path);
            break;
        }
    }
    globfree(&found);
    return count;
}

void tune_apply(void) {
    size_t files = 0;
    for (size_t i = 0; i < COUNT(knobs); i++)
        files += turn(&knobs[i]);
    if (!files)
        notice(true, "tune found no governor and no turbo switch on this host, as is usual in a "
                     "virtual machine; remove noise.tune");
}

bool tune_restore(void) {
    struct reader entries = {.fd = journal};
    struct frame entry;
    bool restored = true;
    lseek(journal, 0, SEEK_SET);
    while (reader_next(&entries, &entry)) {
        const char *boot = take_word(&entry), *path = take_word(&entry), *old = take_word(&entry);
        /* A reboot has made its own settings. */
        if (!strcmp(boot, boot_id()))
            restored &= set(path, old);
    }
    buffer_free(&entries.held);
    return restored && !ftruncate(journal, 0);
}
