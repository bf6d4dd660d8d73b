#include "options.h"

#include <getopt.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Set own_cases = {.name = "cases", .title = "from the command line"};

void options_usage(void)
{
    puts("usage: mopa-race [OPTION]... [SET | CASE]...\n\n"
         "A case is like s:col:NN:64x64x64:b0, dsyrk:LT:1024x512 or ddot:100:inc3x1. Fields\n"
         "may be left out, or list alternatives (s,d:NN,TN:16,32,64); all: is every type.\n"
         "A size may be a range: 1-32 draws evenly, 1~4096 evenly in its logarithm. Add :pad8\n"
         "for larger leading dimensions, :scaled for an alpha other than 1, :batch1000 or\n"
         ":packed for Mopa's extensions, :mix4 for four random draws of what is left out,\n"
         "and last of all @NAME for a name of your own.\n\n"
         "  -p, --peer PATH          race this CBLAS library; may be repeated\n"
         "  -v, --versus NAME=VALUE  race Mopa under this variable too; may be repeated\n"
         "  -m, --mopa PATH          the library under test, if not the one just built\n"
         "  -j, --threads N          threads for every library (1)\n"
         "  -t, --time SECONDS       time for each case (0.2)\n"
         "      --pause MS           time single calls, each so long after another\n"
         "  -q, --quick              a few milliseconds for each case, for a rough figure\n"
         "  -f, --filter REGEX       only the cases whose names match\n"
         "      --seed N             another sample of the sets' random cases (1)\n"
         "      --draws N            make that sample N times as large (1)\n"
         "      --loss RATIO         count the cases under this ratio as losses (0.95)\n"
         "      --confirm            race a loss three more times, and take their median\n"
         "      --keep-environment   keep variables that pick a peer's kernel\n"
         "      --progress           show progress and time left on stderr\n"
         "      --list               print the cases and stop\n"
         "      --benchmark_out=FILE write Google Benchmark's JSON\n\nSets:");
    for (const Set *set = sets; set->name; set++) printf("  %-14s %s\n", set->name, set->title);
}

static bool refuse(const char *what, const char *why)
{
    (void)fprintf(stderr, "mopa-race: %s: %s\n", what, why);
    return false;
}

static bool read_number(const char *text, double low, double high, bool whole, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end != text && !*end && *value >= low && *value <= high &&
        (!whole || strspn(text, "0123456789") == strlen(text)))
        return true;
    (void)fprintf(stderr, "mopa-race: %s: expected a %snumber from %g to %g\n", text,
                  whole ? "whole " : "", low, high);
    return false;
}

static bool add_rival(Options *o, const char **list, int *count, const char *rival)
{
    if (o->peer_count + o->versus_count == MAX_LANES - 1) return refuse(rival, "too many rivals");
    list[(*count)++] = rival;
    return true;
}

/* Cases that follow one another on the command line make one heat. */
static bool add_heat(Options *o, const char *word, Sample sample)
{
    const Set *set = sets;
    while (set->name && strcmp(set->name, word) != 0) set++;
    if (!set->name) set = &own_cases;
    if (set != &own_cases || !o->heat_count || o->heats[o->heat_count - 1].set != set) {
        if (o->heat_count == MAX_HEATS) return refuse(word, "too many sets");
        o->heats[o->heat_count++].set = set;
    }
    char *patterns = strdup(set->patterns ? set->patterns : word);
    const char *error = patterns ? NULL : "out of memory";
    for (char *rest = patterns; rest && !error;) {
        const char *pattern = strsep(&rest, strchr(rest, '@') ? "" : " ");
        if (*pattern) error = pattern_expand(pattern, sample, &o->heats[o->heat_count - 1].cases);
    }
    free(patterns);
    if (error && !strpbrk(word, ":0123456789")) error = "no such set; --help lists them";
    return !error || refuse(word, error);
}

static bool apply_filter(Options *o, const char *filter)
{
    regex_t regex;
    if (regcomp(&regex, filter, REG_EXTENDED | REG_NOSUB) != 0)
        return refuse(filter, "not a regular expression");
    size_t total = 0;
    for (int h = 0; h < o->heat_count; h++) {
        Cases *cases = &o->heats[h].cases;
        size_t kept = 0;
        for (size_t i = 0; i < cases->count; i++) {
            char name[NAME_SIZE];
            case_name(&cases->items[i], name);
            if (regexec(&regex, name, 0, NULL, 0) == 0) cases->items[kept++] = cases->items[i];
        }
        total += cases->count = kept;
    }
    regfree(&regex);
    return total > 0 || refuse(filter, "no case matches");
}

bool options_read(Options *o, int argc, char **argv)
{
    static const struct option names[] = {{"peer", required_argument, NULL, 'p'},
                                          {"versus", required_argument, NULL, 'v'},
                                          {"mopa", required_argument, NULL, 'm'},
                                          {"threads", required_argument, NULL, 'j'},
                                          {"time", required_argument, NULL, 't'},
                                          {"filter", required_argument, NULL, 'f'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"draws", required_argument, NULL, 'd'},
                                          {"loss", required_argument, NULL, 'L'},
                                          {"pause", required_argument, NULL, 'w'},
                                          {"confirm", no_argument, NULL, 'c'},
                                          {"quick", no_argument, NULL, 'q'},
                                          {"keep-environment", no_argument, NULL, 'k'},
                                          {"progress", no_argument, NULL, 'P'},
                                          {"list", no_argument, NULL, 'l'},
                                          {NULL, 0, NULL, 0}};
    *o = (Options){.mopa = RACE_MOPA, .loss = 0.95};
    const char *filter = ".";
    double threads = 1, seed = 1, draws = 1, seconds = -1;
    bool ok = true;
    for (int letter;
         ok && (letter = getopt_long(argc, argv, "p:v:m:j:t:f:q", names, NULL)) != -1;) {
        switch (letter) {
        case 'p': ok = add_rival(o, o->peers, &o->peer_count, optarg); break;
        case 'v':
            ok = strchr(optarg, '=') ? add_rival(o, o->versus, &o->versus_count, optarg)
                                     : refuse(optarg, "expected NAME=VALUE");
            break;
        case 'm': o->mopa = optarg; break;
        case 'j': ok = read_number(optarg, 1, 1024, true, &threads); break;
        case 't': ok = read_number(optarg, 0, 3600, false, &seconds); break;
        case 's': ok = read_number(optarg, 0, 1e9, true, &seed); break;
        case 'd': ok = read_number(optarg, 1, 1000, true, &draws); break;
        case 'L': ok = read_number(optarg, 0, 100, false, &o->loss); break;
        case 'w': ok = read_number(optarg, 0, 999, false, &o->pause); break;
        case 'q': o->pace.quick = true; break;
        case 'f': filter = optarg; break;
        case 'c': o->confirm = true; break;
        case 'k': o->keep_environment = true; break;
        case 'P': o->progress = true; break;
        case 'l': o->list = true; break;
        default: ok = false;
        }
    }
    o->threads = (int)threads;
    o->pause /= 1000;
    o->pace.seconds = o->pace.quick ? 0.005 : 0.2;
    if (seconds >= 0) o->pace.seconds = seconds;
    const Sample sample = {(uint64_t)seed, (int)draws};
    if (ok && optind == argc) ok = add_heat(o, sets[0].name, sample);
    for (int i = optind; ok && i < argc; i++) ok = add_heat(o, argv[i], sample);
    return ok && apply_filter(o, filter);
}
