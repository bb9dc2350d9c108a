#include <locale.h>
#include <stdlib.h>

#include "formats/xml.h"
#include "support/testing.h"

static double double_for_W(const char *character)
{
    return *character == 'W' ? 2 : 1;
}

static void assert_shown_as(const char *string, double room, const char *expected)
{
    text out = {0};
    xml_add_shortened(&out, string, room, double_for_W);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

static void markup_becomes_text(void **state)
{
    (void)state;
    assert_shown_as("<b a='1'>\"&amp;\"", 99, "&lt;b a=&#39;1&#39;&gt;&quot;&amp;amp;&quot;");
    assert_shown_as("µ→心🫀\n\t", 99, "µ→心🫀\n\t");
}

static void what_xml_forbids_is_replaced(void **state)
{
    (void)state;
    assert_shown_as("a\x01z", 99, "a\uFFFDz");
    assert_shown_as("5 \xb5m", 99, "5 \uFFFDm");               /* Latin-1 */
    assert_shown_as("\xc0\xbc", 99, "\uFFFD\uFFFD");           /* an overlong '<' */
    assert_shown_as("\xed\xa0\x80", 99, "\uFFFD\uFFFD\uFFFD"); /* a surrogate */
    assert_shown_as("z\xe5\xbf", 99, "z\uFFFD\uFFFD");         /* cut short */
}

static void shortening_measures_characters_and_not_bytes(void **state)
{
    (void)state;
    assert_shown_as("µµµµ", 4, "µµµµ");
    assert_shown_as("µ<µµ7", 4, "µ&lt;…7");
    assert_shown_as("abc", 0, "");
    assert_shown_as("WWWWW", 7, "WW…W");
}

static void any_bytes_give_valid_utf8_without_markup(void **state)
{
    (void)state;
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip();
    uint64_t seed = 1;
    for (int trial = 0; trial < 5000; trial++) {
        char bytes[12] = {0};
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)test_bits(&seed);
        text out = {0};
        xml_add(&out, bytes);
        assert_true(mbstowcs(NULL, text_string(&out), 0) != (size_t)-1);
        assert_null(strpbrk(text_string(&out), "<>\"'\x01\x1b"));
        text_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_becomes_text),
        cmocka_unit_test(what_xml_forbids_is_replaced),
        cmocka_unit_test(shortening_measures_characters_and_not_bytes),
        cmocka_unit_test(any_bytes_give_valid_utf8_without_markup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
