/* What code that is compiled with -fsanitize=thread calls. An atomic access is an event, and the
 * other accesses are of no interest. One real thread runs, so none needs to be atomic. */
#include "machine.h"

#define DEFINE(type, name, ...)                                                                    \
    type __tsan_##name(__VA_ARGS__);                                                               \
    type __tsan_##name(__VA_ARGS__)

#define IGNORED(name)                                                                              \
    DEFINE(void, name, void) {}

#define ACCESS(writes, update, result)                                                             \
    {                                                                                              \
        event_begin();                                                                             \
        touch(word, writes);                                                                       \
        const uint64_t old = *word;                                                                \
        update;                                                                                    \
        event_end();                                                                               \
        return result;                                                                             \
    }

#define UPDATE(bits, name, operator)                                                               \
    DEFINE(uint64_t, atomic##bits##_##name, volatile uint##bits##_t *word, uint##bits##_t value)   \
    ACCESS(true, *word operator value, old)

#define ALL_OF_WIDTH(bits, bytes)                                                                  \
    IGNORED(read##bytes)                                                                           \
    IGNORED(write##bytes)                                                                          \
    DEFINE(uint64_t, atomic##bits##_load, const volatile uint##bits##_t *word)                     \
    ACCESS(false, (void)0, old)                                                                    \
    UPDATE(bits, store, =)                                                                         \
    UPDATE(bits, exchange, =)                                                                      \
    UPDATE(bits, fetch_add, +=)                                                                    \
    UPDATE(bits, fetch_sub, -=)                                                                    \
    UPDATE(bits, fetch_and, &=)                                                                    \
    UPDATE(bits, fetch_or, |=)

ALL_OF_WIDTH(8, 1)
ALL_OF_WIDTH(32, 4)
ALL_OF_WIDTH(64, 8)
IGNORED(init)
IGNORED(func_entry)
IGNORED(func_exit)
IGNORED(read16)
IGNORED(write16)
IGNORED(read_range)
IGNORED(write_range)
