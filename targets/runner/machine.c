/* A lock on a file in /tmp that every account may write. It ends with the last of its holders. */
#include "runner.h"

#include <sys/time.h>

bool machine_held;
static int lock = -1;
static char named_holder[512];

static int open_lock(void) {
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    struct stat file;
    /* Not O_CREAT at first: fs.protected_regular refuses it on another account's file. */
    int fd = open(options.lock, flags);
    if (fd < 0 && errno == ENOENT) {
        mode_t mask = umask(0);
        fd = open(options.lock, flags | O_CREAT | O_EXCL, 0666);
        umask(mask);
        if (fd < 0 && errno == EEXIST)
            return open_lock();
    }
    if (fd < 0)
        fail("cannot open the machine's lock %s: %s; every account must be able to write it",
             options.lock, strerror(errno));
    if (fstat(fd, &file) || !S_ISREG(file.st_mode) || file.st_nlink > 1)
        fail("the machine's lock %s is not a plain file; remove it", options.lock);
    return fd;
}

static bool still_at_its_path(int fd) {
    struct stat opened, named;
    return !fstat(fd, &opened) && !lstat(options.lock, &named) && opened.st_ino == named.st_ino;
}

static void name_holder(int fd) {
    char holder[sizeof named_holder] = "another campaign";
    ssize_t got = pread(fd, holder, sizeof holder - 1, 0);
    if (got > 0)
        holder[got] = '\0';
    /* Another account wrote it, and it goes to a terminal. */
    for (char *letter = holder; *letter; letter++)
        if ((unsigned char)*letter < ' ' || *letter == 127)
            *letter = ' ';
    if (strcmp(holder, named_holder))
        notice(false, "waiting for the machine, which is held by %s", holder);
    strcpy(named_holder, holder);
}

bool machine_take(void) {
    int fd = open_lock();
    if (flock(fd, LOCK_EX | LOCK_NB)) {
        name_holder(fd);
        close(fd);
        return false;
    }
    if (!still_at_its_path(fd)) {
        close(fd);
        return machine_take();
    }
    /* If /tmp is full, the holder only goes unnamed. */
    if (!ftruncate(fd, 0))
        write_all(fd, options.holder, strlen(options.holder));
    lock = fd;
    return machine_held = true;
}

void machine_name_holder_again(void) {
    if (!machine_held)
        notice(false, "waiting for the machine, which is held by %s", named_holder);
}

/* Cleaners of /tmp go by age. */
void machine_keep_fresh(void) {
    if (machine_held)
        futimes(lock, NULL);
}

void machine_release(void) {
    if (still_at_its_path(lock))
        unlink(options.lock);
    close(lock);
}
