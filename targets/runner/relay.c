/* Lives as long as one connection, and sleeps unless there are bytes to pass on. */
#include "runner.h"

#include <sys/un.h>

/* Relative, because a socket's path is limited to about 100 bytes. */
static const struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "runner.socket"};

static int open_socket(void) {
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0)
        fail("cannot make a socket: %s", strerror(errno));
    return fd;
}

static int connect_to_runner(void) {
    int fd = open_socket();
    if (!connect(fd, (const struct sockaddr *)&address, sizeof address))
        return fd;
    close(fd);
    return -1;
}

static int listen_for_relays(void) {
    int fd = open_socket();
    unlink(address.sun_path);
    mode_t mask = umask(077);
    if (bind(fd, (const struct sockaddr *)&address, sizeof address) || listen(fd, 16))
        fail_in_folder("make a socket");
    umask(mask);
    make_private(fd);
    return fd;
}

static void detach(void) {
    setsid();
    for (int fd = 0; fd < 3; fd++)
        dup2(3, fd);
    if (fork() > 0)
        _exit(0);
}

/* In a child, so that the claim on the folder is never the relay's. False if it is another's. */
static bool start_runner(int *connection) {
    const int taken = 75;
    int pair[2], status;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
        fail("cannot make a socket: %s", strerror(errno));
    pid_t child = fork();
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (!child) {
        close(pair[0]);
        if (!folder_claim())
            _exit(taken);
        int listener = listen_for_relays();
        detach();
        serve(listener, pair[1]);
    }
    close(pair[1]);
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == 1)
        _exit(1);
    if (status)
        close(pair[0]);
    *connection = pair[0];
    return !status;
}

static bool pass(int from, int to) {
    static char data[65536];
    ssize_t got = read(from, data, sizeof data);
    return got > 0 && write_all(to, data, (size_t)got);
}

/* A runner greets each connection. One that does not was about to end. */
static int reach_runner(void) {
    int64_t deadline = now_ns() + options.silence_ns;
    while (now_ns() < deadline) {
        int fd = connect_to_runner();
        if (fd >= 0 || start_runner(&fd)) {
            struct pollfd greeting = {.fd = fd, .events = POLLIN};
            if (poll_until(&greeting, 1, deadline) && pass(fd, STDOUT_FILENO))
                return fd;
            close(fd);
        }
        sleep_ns(20 * MILLISECOND);
    }
    return -1;
}

void relay(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    int runner = reach_runner();
    struct pollfd sides[] = {{.fd = runner, .events = POLLIN},
                             {.fd = STDIN_FILENO, .events = POLLIN}};
    while (runner >= 0) {
        poll_until(sides, COUNT(sides), INT64_MAX);
        if (sides[0].revents && !pass(runner, STDOUT_FILENO))
            return;
        if (sides[1].revents && !pass(STDIN_FILENO, runner)) {
            /* A runner that has ended may have said why. */
            while (poll_until(sides, 1, 0) && pass(runner, STDOUT_FILENO)) {
            }
            return;
        }
    }
}
