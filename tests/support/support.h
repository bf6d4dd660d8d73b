/* What every test program may use. A failure in any of these fails the running test. */
#pragma once
#include <check.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each program defines this. It must not call Mopa: every test runs in a fork of its own, where it
 * may still set the variables that Mopa reads on the first call. */
Suite *test_suite(void);

/* Under QEMU, where a test should keep its matrices small. */
bool emulated(void);

/* The backend that this configuration must pick, or "" if any will do. */
const char *expected_backend(void);

/* Exactly `bytes` of zeros that touch an inaccessible page at the chosen end. The other end has
 * less than a page of slack, which guarded_free() checks was not written. */
enum guard { GUARD_AFTER, GUARD_BEFORE };
void *guarded_alloc(size_t bytes, enum guard guard);
void guarded_free(void *buffer);

/* Makes a guarded buffer read-only. */
void guarded_freeze(const void *buffer);

/* One sequence per thread, the same on every platform. MOPA_TEST_SEED shifts all seeds. */
void random_seed(uint64_t seed);
uint64_t random_bits(void);
ptrdiff_t random_between(ptrdiff_t low, ptrdiff_t high); /* both included */
double random_real(void);                                /* in [-1, 1) */

/* Debian's reference LAPACK on its reference BLAS, for dlsym(). Without them the program is
 * skipped. */
void *open_reference(void);

/* capture_end() returns what went to stderr since capture_begin(), valid until it is next called.
 */
void capture_begin(void);
const char *capture_end(void);

/* For a MOPA_VERBOSE log: whether any line's path= holds all of `steps`, such as "direct+a-packed",
 * in any order; and whether any line has the whole field, such as "threads=2". */
bool log_has_path(const char *log, const char *steps);
bool log_has_field(const char *log, const char *field);

#define assert_path(log, steps)                                                                    \
    ck_assert_msg(log_has_path(log, steps), "no path with %s in: %.900s", steps, log)
#define assert_no_path(log, steps)                                                                 \
    ck_assert_msg(!log_has_path(log, steps), "a path with %s in: %.900s", steps, log)
