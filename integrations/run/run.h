/* What the parts of mopa-run call in each other. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

enum { OWN_FAULT = 125, NO_PROGRAM = 127 };

/* main.c: a line on stderr; the same, and exit with OWN_FAULT; a new string. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
#define DIE(...) (say(__VA_ARGS__), exit(OWN_FAULT))
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

/* supervise.c */

struct run {
    int status; /* as waitpid gives it */
    double seconds;
};

/* From here on signals wait for supervise(), which passes them on. */
void hold_signals(void);

/* Runs the command to its end, after `prepare`, if any, in its process. Unless files are needed
 * afterwards, mopa-run closes its own, so that the program's closing of a pipe is seen. */
struct run supervise(char *const *command, void (*prepare)(void), bool keep_files);

/* Ends mopa-run as the program ended. */
_Noreturn void end_as(int status);

/* program.c */

/* The file that execvp would run, or NULL. */
char *find_program(const char *name);

/* Why no call of that program's reached Mopa. */
const char *likely_reason(const char *path);

/* summary.c: adds up the profiles in a folder. The verdict goes to stderr, and with every shape to
 * `file` unless that is NULL. Returns whether any call was timed. */
bool summarise(const char *folder, double run_seconds, FILE *file);

/* compare.c: times pairs of runs, with `prepare` and without. Returns the last one's status. */
int compare(char *const *command, void (*prepare)(void), int pairs);
