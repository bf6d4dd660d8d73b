#include "lane.h"

#include "cpus.h"
#include "operands.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

typedef struct {
    Case c;
    long warm_up, calls; /* no calls: prepare the case */
} Order;

static bool receive(int socket, void *data, size_t size)
{
    return recv(socket, data, size, MSG_WAITALL) == (ssize_t)size;
}

static bool transmit(int socket, const void *data, size_t size)
{
    return write(socket, data, size) == (ssize_t)size;
}

static void set_environment(const Lane *lane)
{
    static const char *const counts[] = {"MOPA_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                         "BLIS_NUM_THREADS", "MKL_NUM_THREADS",
                                         "OMP_NUM_THREADS",  "VECLIB_MAXIMUM_THREADS"};
    char text[TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%d", lane->threads);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) setenv(counts[i], text, 1);
    if (!strchr(lane->setting, '=')) return;
    const size_t length = strcspn(lane->setting, "=");
    (void)snprintf(text, sizeof text, "%.*s", (int)length, lane->setting);
    setenv(text, lane->setting + length + 1, 1);
}

static void serve(Lane *lane, int socket)
{
#ifdef __linux__
    /* A stopped process would never notice that the race was interrupted. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    set_environment(lane);
    const bool loaded = library_open(lane->path, &lane->identity);
    if (!transmit(socket, &lane->identity, sizeof lane->identity) || !loaded) return;
    for (Order order; receive(socket, &order, sizeof order);) {
        /* Where workers wake after a pause is part of what it measures. */
        if (lane->pause > 0 && order.calls) order.warm_up = order.calls = 1;
        if (lane->threads > 1 && lane->pause <= 0) cpus_spread();
        if (order.warm_up) library_time(order.warm_up);
        if (lane->pause > 0 && order.calls) usleep((useconds_t)(lane->pause * 1e6));
        if (!order.calls) operands_touch(&order.c);
        const double answer = order.calls ? library_time(order.calls) / (double)order.calls
                                          : library_prepare(&order.c, lane->extensions);
        if (!transmit(socket, &answer, sizeof answer)) return;
    }
}

static void note_end(Lane *lane, int status)
{
    lane->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    close(lane->socket);
    lane->process = 0;
}

static void suspend(Lane *lane)
{
    int status = 0;
    kill(lane->process, SIGSTOP);
    waitpid(lane->process, &status, WUNTRACED);
    if (!WIFSTOPPED(status)) note_end(lane, status);
}

bool lane_start(Lane *lane)
{
    int sockets[2];
    lane->identity = (Identity){.details = "its process failed"};
    (void)signal(SIGPIPE, SIG_IGN);
    (void)fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0) return false;
    const pid_t process = fork();
    if (process == 0) {
        close(sockets[0]);
        serve(lane, sockets[1]);
        _exit(0);
    }
    close(sockets[1]);
    if (process < 0) {
        close(sockets[0]);
        return false;
    }
    lane->process = process;
    lane->socket = sockets[0];
    if (receive(lane->socket, &lane->identity, sizeof lane->identity) && lane->identity.name[0])
        suspend(lane);
    else
        lane_stop(lane);
    return lane->process != 0;
}

void lane_stop(Lane *lane)
{
    if (!lane->process) return;
    int status = 0;
    kill(lane->process, SIGKILL);
    waitpid(lane->process, &status, 0);
    note_end(lane, status);
}

static double take_turn(Lane *lane, const Order *order)
{
    double answer;
    if (!lane->process) return -1;
    if (transmit(lane->socket, order, sizeof *order) && kill(lane->process, SIGCONT) == 0 &&
        receive(lane->socket, &answer, sizeof answer)) {
        suspend(lane);
        return answer;
    }
    lane_stop(lane);
    return -1;
}

bool lane_has_sme(const Lane *lane) { return strstr(lane->identity.details, "backend sme"); }

bool lane_prepare(Lane *lane, const Case *c) { return take_turn(lane, &(Order){.c = *c}) > 0; }

double lane_time(Lane *lane, long warm_up, long calls)
{
    return take_turn(lane, &(Order){.warm_up = warm_up, .calls = calls});
}
