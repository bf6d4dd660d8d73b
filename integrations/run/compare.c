/* Runs come in pairs, in alternating order, so that a machine's drift cancels in their ratios. */
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run.h"

/* Student's t for a two-sided 95% interval, to within 2%. */
static double t_for(double freedom)
{
    return 1.96 + 2.4 / freedom + 3 / pow(freedom, 2) + 5.3 / pow(freedom, 4);
}

/* Every run has to read the same: a file from where it stood, or else nothing. */
static off_t fix_input(void)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode))
        return lseek(STDIN_FILENO, 0, SEEK_CUR);
    const int nothing = open("/dev/null", O_RDONLY);
    if (nothing > STDIN_FILENO) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
    return 0;
}

int compare(char *const *command, void (*prepare)(void), int pairs)
{
    const off_t input = fix_input();
    double seconds[2] = {0}, totals[2] = {0}, sum = 0, squares = 0;
    /* Run -1 only warms the caches. */
    for (int i = -1; i < 2 * pairs; i++) {
        const bool on_mopa = (i + 1) / 2 % 2 == 0;
        lseek(STDIN_FILENO, input, SEEK_SET);
        const struct run run = supervise(command, on_mopa ? prepare : NULL, true);
        if (run.status) {
            say("the program failed %s Mopa, so there is no comparison",
                on_mopa ? "on" : "without");
            return run.status;
        }
        if (i < 0) continue;
        totals[on_mopa] += seconds[on_mopa] = run.seconds;
        if (i % 2 == 0) continue;
        const double gain = log(seconds[0] / seconds[1]);
        sum += gain, squares += gain * gain;
    }
    const double mean = sum / pairs, variance = fmax(squares - sum * mean, 0) / (pairs - 1);
    const double margin = t_for(pairs - 1) * sqrt(variance / pairs);
    say("%.3f s on Mopa and %.3f s without, over %d pairs of runs", totals[1] / pairs,
        totals[0] / pairs, pairs);
    say("%.2fx the speed; with 95%% confidence, %.2fx to %.2fx: %s", exp(mean), exp(mean - margin),
        exp(mean + margin),
        mean > margin    ? "Mopa is faster"
        : mean < -margin ? "Mopa is slower"
                         : "these runs cannot tell them apart");
    return 0;
}
