/* Without memory, without the SME unit, and at another vector length. The library is linked into
 * this program, so that on any system it calls the stand-in below. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "blocks.h"
#include "threading/workspace.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/prctl.h>
#endif

static int blocks_left = -1; /* negative: no limit */

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    if (blocks_left == 0) return ENOMEM;
    if (blocks_left > 0) blocks_left--;
    int (*next)(void **, size_t, size_t) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "posix_memalign");
    return next(memory, alignment, size);
}

START_TEST(without_memory)
{
    const mopa_format format = MOPA_BF16 + _i;
    configure("sme_least_work=0");
    mopa_set_num_threads(1);
    blocks_left = 1; /* for the weights */
    assert_path(check_layer(format, (struct shape){2, 261, 530},
                            (struct options){.bias = true, .clamp = true, .gap = 1}),
                "no-memory+sliced");
    for (int form = 0; format != MOPA_I8 && form < 8; form++)
        assert_path(check_gemm(format, 67, 13, 41, form), "no-memory");
    capture_begin();
    ck_assert_ptr_null(mopa_linear_pack(format, MOPA_F32, 1, 1, &(float){1}, 1, NULL));
    ck_assert_ptr_nonnull(strstr(capture_end(), "out of memory"));
}
END_TEST

START_TEST(blocks_without_memory)
{
    configure("");
    mopa_set_num_threads(1);
    blocks_left = 1;
    assert_path(check_blocks(MOPA_Q4_0 + _i, (struct shape){2, 261, 768},
                             (struct options){.bias = true, .clamp = true, .gap = 1}),
                "no-memory+sliced");
}
END_TEST

/* With no workspace at all, and with one that has room for x but not for expanded weights. */
START_TEST(expanding_without_memory)
{
    enum { PIECE = 64 << 10 };
    configure("");
    mopa_set_num_threads(1);
    void *last = _i ? mopa_workspace(PIECE) : NULL;
    blocks_left = 0;
    for (void *next = last; next; next = mopa_workspace(PIECE)) last = next;
    mopa_release(last);
    blocks_left = 1;
    const char *log = check_blocks(MOPA_Q4_K, (struct shape){32, 300, 256},
                                   (struct options){.bias = true, .clamp = true, .gap = 1});
    assert_path(log, "no-memory");
    ck_assert_int_eq(log_has_path(log, "sliced"), !_i);
}
END_TEST

#if defined(__aarch64__) && defined(__linux__)
/* A dormant ZA whose block has a reserved byte set cannot be saved, so the unit is out of reach. */
START_TEST(without_the_unit)
{
    const mopa_format format = MOPA_BF16 + _i;
    _Alignas(16) const uint8_t save[16] = {[10] = 1};
    configure("sme_least_work=0,kc=16");
    mopa_set_num_threads(1);
    __asm__ volatile(".arch_extension sme\n smstart za\n msr tpidr2_el0, %0" ::"r"(save)
                     : "memory");
    assert_no_path(check_layer(format, (struct shape){19, 70, 37},
                               (struct options){.bias = true, .clamp = true}),
                   "streaming");
    assert_no_path(check_expanded(MOPA_Q4_0 + _i, (struct shape){33, 70, 96},
                                  (struct options){.bias = true, .clamp = true}),
                   "streaming");
    for (int form = 0; format != MOPA_I8 && form < 4; form++)
        assert_no_path(check_gemm(format, 30, 20, 19, form), "streaming");
    __asm__ volatile(".arch_extension sme\n msr tpidr2_el0, xzr\n smstop za" ::: "memory");
}
END_TEST

START_TEST(weights_keep_their_vector_length)
{
    enum { SET_LENGTH = 63, GET_LENGTH = 64, LENGTH_MASK = 0xffff }; /* linux/prctl.h */
    float y = 7;
    mopa_packed *w = mopa_linear_pack(MOPA_I8, MOPA_F32, 1, 1, &y, 1, NULL);
    const int other = (prctl(GET_LENGTH) & LENGTH_MASK) == 16 ? 32 : 16;
    ck_assert_int_eq(prctl(SET_LENGTH, other, 0, 0, 0) & LENGTH_MASK, other);
    capture_begin();
    ck_assert_int_eq(mopa_linear(w, 1, &(float){1}, 1, NULL, 0, 1, &y, 1), 1);
    ck_assert_ptr_nonnull(strstr(capture_end(), "another vector length"));
    ck_assert_float_eq(y, 7);
    mopa_packed_free(w);
}
END_TEST
#endif

TCase *hardship_tests(void)
{
    TCase *tests = tcase_create("hardship");
    tcase_add_loop_test(tests, without_memory, 0, 3);
    tcase_add_loop_test(tests, blocks_without_memory, 0, BLOCK_FORMATS);
    if (strstr(expected_backend(), "sme"))
        tcase_add_loop_test(tests, expanding_without_memory, 0, 2);
#if defined(__aarch64__) && defined(__linux__)
    if (strstr(expected_backend(), "sme")) tcase_add_loop_test(tests, without_the_unit, 0, 3);
    if (strstr(expected_backend(), "sme") && emulated())
        tcase_add_test(tests, weights_keep_their_vector_length);
#endif
    return tests;
}
