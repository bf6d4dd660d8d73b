/* What each core did during a call. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

void timeline_clear(void);
void timeline_add(int core, int64_t from, int64_t to, bool product);

/* Writes an SVG picture of the time between the two. False if the file cannot be written. */
bool timeline_draw(const char *path, const char *title, int cores, int64_t from, int64_t to);
