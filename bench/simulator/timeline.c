#include "timeline.h"

#include <stdio.h>

enum { MOST_SPANS = 1 << 20, WIDTH = 1600, ROW = 14, TOP = 26 };

static struct {
    int64_t from, to;
    int core;
    bool product;
} spans[MOST_SPANS];
static int count;

void timeline_clear(void) { count = 0; }

void timeline_add(int core, int64_t from, int64_t to, bool product)
{
    if (count == MOST_SPANS) return;
    spans[count].from = from;
    spans[count].to = to;
    spans[count].core = core;
    spans[count++].product = product;
}

bool timeline_draw(const char *path, const char *title, int cores, int64_t from, int64_t to)
{
    FILE *file = fopen(path, "w");
    if (!file) return false;
    const double scale = (double)WIDTH / (double)(to - from);
    double busy = 0;
    (void)fprintf(file,
                  "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'>\n"
                  "<rect width='100%%' height='100%%' fill='white'/>\n",
                  WIDTH, TOP + cores * ROW);
    for (int i = 0; i < count; i++) {
        if (spans[i].to <= from) continue;
        const double width = (double)(spans[i].to - spans[i].from) * scale;
        busy += width;
        (void)fprintf(file, "<rect x='%.2f' y='%d' width='%.2f' height='%d' fill='%s'/>\n",
                      (double)(spans[i].from - from) * scale, TOP + spans[i].core * ROW,
                      width > 2 ? width - 0.5 : width, ROW - 2,
                      spans[i].product ? "steelblue" : "darkorange");
    }
    (void)fprintf(file,
                  "<text y='16' font-family='sans-serif' font-size='14'>%s on %d simulated cores: "
                  "%.3f ms, %.0f%% idle. A row for each core, the caller's first. Blue: products; "
                  "orange: other work.</text>\n</svg>\n",
                  title, cores, (double)(to - from) * 1e-6,
                  100 * (1 - busy / (double)WIDTH / cores));
    return fclose(file) == 0;
}
