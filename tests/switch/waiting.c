/* A module whose constructor waits for a thread that calls another module, as an OpenMP region in a
 * static initialiser does. */
#include <pthread.h>

#pragma GCC visibility push(default)
extern double (*call_from_constructor)(void);
double constructors_result;

static void *call(void *unused) { return constructors_result = call_from_constructor(), unused; }

__attribute__((constructor)) static void wait_for_call(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, call, NULL) == 0) pthread_join(thread, NULL);
}
