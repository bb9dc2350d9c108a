#include "base/nearest.h"

#include "support/testing.h"

static const char *const names[] = {"duration", "dt", "spacing", "stimuli", "IKr", "IKs", NULL};

static void distances_are_those_of_the_textbooks(void **state)
{
    (void)state;
    assert_int_equal(nearest_among("kitten", (const char *[]){"sitting", NULL}).distance, 3);
    assert_int_equal(nearest_among("", (const char *[]){"abc", NULL}).distance, 3);
    assert_int_equal(nearest_among("form", (const char *[]){"from", NULL}).distance, 1);
}

static void typing_slips_find_the_name_that_was_meant(void **state)
{
    (void)state;
    assert_string_equal(nearest_match(nearest_among("duraiton", names)), "duration");
    assert_string_equal(nearest_match(nearest_among("stimulus", names)), "stimuli");
    assert_string_equal(nearest_match(nearest_among("iks", names)), "IKs");
    assert_string_equal(nearest_hint(nearest_among("SPACING", names)).text,
                        "; did you mean spacing?");
}

static void an_unrelated_word_gets_no_suggestion(void **state)
{
    (void)state;
    char long_word[1000] = {0};
    memset(long_word, 'd', sizeof long_word - 1);
    assert_null(nearest_match(nearest_among("banana", names)));
    assert_null(nearest_match(nearest_among(long_word, names)));
    assert_string_equal(nearest_hint((nearest){"dt"}).text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_are_those_of_the_textbooks),
        cmocka_unit_test(typing_slips_find_the_name_that_was_meant),
        cmocka_unit_test(an_unrelated_word_gets_no_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
