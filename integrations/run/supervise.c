/* mopa-run has to outlive the program, to report on it, yet its pid must answer as the program's
 * would. So it passes signals on, stops when the program does, and ends in the same way. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run.h"
#include "threading/clock.h"

#if defined(__linux__)
#include <sys/prctl.h>
#endif

static sigset_t inherited_mask;
static struct sigaction inherited_sigchld;

static void notice(int signal) { (void)signal; }

void hold_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited_mask);
    /* Ignoring it would lose the program's status, and macOS drops it even by default. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = notice}, &inherited_sigchld);
}

static sigset_t only(int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

static void take_default_action(int signal)
{
    const sigset_t set = only(signal);
    struct sigaction before;
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, &before);
    (void)raise(signal);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    sigaction(signal, &before, NULL);
}

static void close_files_but(int kept, int also_kept)
{
    enum { USUAL_LIMIT = 1024 };
    for (int file = 0; file < USUAL_LIMIT; file++)
        if (file != kept && file != also_kept) close(file);
}

/* A signal to the whole process group, as from the terminal, reaches the program by itself, and
 * nothing in it tells it from one to mopa-run alone. So a witness in the group is asked whether it
 * has the signal too. It also ends the program if mopa-run is killed. */
static _Noreturn void be_witness(int line, pid_t program)
{
#if defined(__linux__)
    prctl(PR_SET_NAME, "mopa-witness"); /* or `pkill mopa-run` would look like a group's signal */
#endif
    close_files_but(line, line);
    for (int signal = 0; read(line, &signal, sizeof signal) == sizeof signal;) {
        sigset_t pending;
        sigpending(&pending);
        const bool seen = sigismember(&pending, signal) == 1;
        const sigset_t set = only(signal);
        if (seen) sigwait(&set, &signal);
        if (write(line, &seen, sizeof seen) < 0) break;
    }
    kill(program, SIGKILL);
    _exit(0);
}

static bool witness_saw(int line, int signal)
{
    bool seen = false;
    return write(line, &signal, sizeof signal) > 0 && read(line, &seen, sizeof seen) > 0 && seen;
}

/* It waits for a byte, which says that the witness is there. */
static _Noreturn void be_program(const int gate[2], char *const *command, void (*prepare)(void))
{
    char byte = 0;
    close(gate[1]);
    if (read(gate[0], &byte, 1) != 1) _exit(OWN_FAULT);
    close(gate[0]);
    if (prepare) prepare();
    sigaction(SIGCHLD, &inherited_sigchld, NULL);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execvp(*command, command);
    const int error = errno;
    say("cannot run '%s': %s", *command, strerror(error));
    _exit(error == ENOENT ? NO_PROGRAM : NO_PROGRAM - 1);
}

static int pass_signals(pid_t program, int line)
{
    sigset_t all;
    sigfillset(&all);
    for (int signal = 0, status = 0;;) {
        if (sigwait(&all, &signal) != 0) continue;
        if (signal != SIGCHLD) {
            if (!witness_saw(line, signal) || getpgid(program) != getpgrp()) kill(program, signal);
        } else if (waitpid(program, &status, WNOHANG | WUNTRACED) == program) {
            if (!WIFSTOPPED(status)) return status;
            /* Whoever sent SIGSTOP to the program alone would not continue mopa-run. */
            if (WSTOPSIG(status) != SIGSTOP) take_default_action(WSTOPSIG(status));
        }
    }
}

struct run supervise(char *const *command, void (*prepare)(void), bool keep_files)
{
    int gate[2], line[2];
    const pid_t program = pipe(gate) == 0 ? fork() : -1;
    if (program == 0) be_program(gate, command, prepare);
    const pid_t witness =
        program > 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, line) == 0 ? fork() : -1;
    if (witness == 0) be_witness(line[1], program);
    if (witness < 0 || write(gate[1], "", 1) != 1)
        DIE("cannot start '%s': %s", *command, strerror(errno));
    const int64_t started = now_ns();
    close(gate[0]);
    close(gate[1]);
    close(line[1]);
    if (!keep_files) close_files_but(STDERR_FILENO, line[0]);

    const int status = pass_signals(program, line[0]);
    const double seconds = (double)(now_ns() - started) / 1e9;
    kill(witness, SIGKILL);
    waitpid(witness, NULL, 0);
    close(line[0]);
    return (struct run){status, seconds};
}

void end_as(int status)
{
    if (!WIFSIGNALED(status)) exit(WEXITSTATUS(status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* ours would replace the program's */
    take_default_action(WTERMSIG(status));
    exit(128 + WTERMSIG(status)); /* a container's first process cannot signal itself */
}
