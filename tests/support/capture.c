#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

static FILE *sink;
static int real_stderr;
static char *captured;

void capture_begin(void)
{
    if (!sink) {
        sink = tmpfile();
        real_stderr = dup(STDERR_FILENO);
    }
    if (!sink || real_stderr < 0 || ftruncate(fileno(sink), 0) != 0 ||
        lseek(fileno(sink), 0, SEEK_SET) != 0 || dup2(fileno(sink), STDERR_FILENO) < 0)
        ck_abort_msg("cannot redirect stderr");
}

const char *capture_end(void)
{
    const off_t size = lseek(fileno(sink), 0, SEEK_CUR);
    free(captured);
    captured = calloc((size_t)size + 1, 1);
    if (dup2(real_stderr, STDERR_FILENO) < 0 || !captured ||
        pread(fileno(sink), captured, (size_t)size, 0) != size)
        ck_abort_msg("cannot read what went to stderr");
    return captured;
}

/* Whether `word` is one of the words of `text`, which ends at the first character of `ends`. */
static bool has_word(const char *text, const char *separators, const char *ends, const char *word,
                     size_t length)
{
    for (const char *end = text + strcspn(text, ends); text < end; text++) {
        const size_t span = strcspn(text, separators);
        if (span == length && memcmp(text, word, length) == 0) return true;
        text += span;
    }
    return false;
}

static bool has_steps(const char *path, const char *steps)
{
    while (*steps) {
        const size_t length = strcspn(steps, "+");
        if (!has_word(path, "+ \n", " \n", steps, length)) return false;
        steps += length + (steps[length] == '+');
    }
    return true;
}

bool log_has_path(const char *log, const char *steps)
{
    static const char key[] = " path=";
    ck_assert_msg(*steps, "every log has the empty path");
    for (log = strstr(log, key); log; log = strstr(log, key)) {
        log += strlen(key);
        if (has_steps(log, steps)) return true;
    }
    return false;
}

bool log_has_field(const char *log, const char *field)
{
    return has_word(log, " \n", "", field, strlen(field));
}
