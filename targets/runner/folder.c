/* Locks, and not numbers in files, say who lives here: they end with their process. */
#include "runner.h"

static int signature = -1;

bool folder_claim(void) {
    int fd = open_in_folder("runner.alive", O_RDWR);
    if (!flock(fd, LOCK_EX | LOCK_NB))
        return true;
    if (errno != EWOULDBLOCK)
        fail_in_folder("lock a file");
    close(fd);
    return false;
}

void folder_sign(void) {
    struct flock lock = {.l_type = F_WRLCK};
    signature = open_in_folder("runner.pid", O_RDWR);
    if (fcntl(signature, F_SETLK, &lock))
        fail_in_folder("lock a file");
}

void folder_unsign(void) { close(signature); }

pid_t folder_runner(void) {
    struct flock lock = {.l_type = F_WRLCK};
    int fd = open_in_folder("runner.pid", O_RDWR);
    bool held = !fcntl(fd, F_GETLK, &lock) && lock.l_type != F_UNLCK;
    close(fd);
    return held ? lock.l_pid : 0;
}
