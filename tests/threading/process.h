/* Observing the test's own process, and small tools for threads. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#if defined(__SANITIZE_THREAD__)
#define UNDER_TSAN 1
#elif defined(__has_feature)
#define UNDER_TSAN __has_feature(thread_sanitizer)
#else
#define UNDER_TSAN 0
#endif

/* Whether a sanitizer has replaced the allocator. */
bool sanitized(void);

/* Includes those of an emulator or a sanitizer, so compare two counts. */
int thread_count(void);

/* An ended thread lingers for a moment after it is joined. */
void await_thread_count(int count);

/* Waits until there are at most `workers` threads more than `before`, and the spare that a caller
 * may have started. There may be fewer: on a slow machine, some have had time to retire. */
void await_workers_at_most(int before, int workers);

ptrdiff_t heap_bytes(void);

/* The share of one core that the other threads use in pauses of 100 ms after `call`. */
double idle_load(void (*call)(void *), void *context);

void sleep_us(long microseconds);

/* On a stack of 128 KB. */
pthread_t start_thread(void *(*run)(void *), void *context);
void *join_thread(pthread_t thread);

void assert_child_succeeds(pid_t child);

void set_flush_to_zero(bool on);
