#include "formats.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("narrow");
    suite_add_tcase(suite, gemm_tests());
    suite_add_tcase(suite, linear_tests());
    suite_add_tcase(suite, block_tests());
    suite_add_tcase(suite, expansion_tests());
    suite_add_tcase(suite, thread_tests());
    suite_add_tcase(suite, value_tests());
    suite_add_tcase(suite, hardship_tests());
    return suite;
}
