/* Runs a group of tests once for each instruction set; one that cannot run here shows as skipped.
 */
#ifndef TESTS_EACH_ISA_H
#define TESTS_EACH_ISA_H

#include "lane/isa.h"
#include "support/testing.h"

static lane_isa tested_isa;

static inline void this_processor_has_the_instruction_set(void **state)
{
    (void)state;
    skip();
}

#define run_for_each_isa(tests) run_each_isa(tests, COUNT_OF(tests))

static inline int run_each_isa(const struct CMUnitTest *tests, int count)
{
    const struct CMUnitTest absent[] = {cmocka_unit_test(this_processor_has_the_instruction_set)};
    int failed = 0;
    for (tested_isa = 0; tested_isa < ISA_COUNT; tested_isa++) {
        const char *name = isa_name(tested_isa);
        print_message("Instruction set: %s\n", name);
        failed += isa_is_available(tested_isa)
                      ? _cmocka_run_group_tests(name, tests, (size_t)count, NULL, NULL)
                      : cmocka_run_group_tests_name(name, absent, NULL, NULL);
    }
    return failed;
}

#endif
