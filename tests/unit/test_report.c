/* The page builder. tests/e2e/test_report.py opens whole reports in a browser. */
#include <png.h>

#include "report/colours.h"
#include "report/report.h"
#include "support/scratch.h"

static const report_figure figure = {"f", "A figure", NULL, REPORT_FULL};

static report *new_page(const char *title)
{
    myo_error error;
    report *page;
    assert_ok(report_open(title, title, &page, &error));
    return page;
}

static const char *finish(scratch *place, report *page, const char *file)
{
    myo_error error;
    assert_ok(report_write(page, place->folder.text, &error));
    report_close(page);
    return scratch_read(place, file);
}

static const char *plotted(scratch *place, const double *y, int64_t count)
{
    report *page = new_page("Plot");
    const report_series series = {.count = count, .x_step = 1, .y = y};
    report_add_plot(page, &(report_plot){figure, {"t", "ms"}, {"V", "mV"}, &series, 1});
    return finish(place, page, "figures/f.svg");
}

static const char *pictured(scratch *place, report_image image)
{
    report *page = new_page("Image");
    image.figure = figure;
    image.x = image.y = (report_axis){"x", "mm", 0, 1};
    report_add_image(page, &image);
    return finish(place, page, "figures/f.svg");
}

/* The number in an attribute of the first element that has this class. */
static double attribute(const char *svg, const char *role, const char *name)
{
    assert_contains(svg, role);
    return strtod(strstr(strstr(svg, role), name) + strlen(name), NULL);
}

typedef struct {
    int points, strokes;
    double low[2], high[2];
} path_outline;

static path_outline outline_of(const char *svg, const char *role)
{
    assert_contains(svg, role);
    path_outline found = {0, 0, {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    char *at = strstr(strstr(svg, role), " d=\"") + 4;
    while (*(at = strpbrk(at, "ML\"")) != '"') {
        found.points++;
        found.strokes += *at++ == 'M';
        for (int axis = 0; axis < 2; axis++) {
            const double value = strtod(at, &at);
            found.low[axis] = fmin(found.low[axis], value);
            found.high[axis] = fmax(found.high[axis], value);
        }
    }
    return found;
}

/* Decodes the figure's picture, and asserts the colour at a place given from its top left. */
static void assert_colour(const char *svg, double across, double down, srgb expected)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    text file = {0};
    uint32_t bits = 0, held = 0;
    for (const char *at = strstr(svg, "base64,") + 7; *at != '"' && *at != '='; at++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, *at) - digits);
        if ((held += 6) >= 8)
            text_add_bytes(&file, &(uint8_t){(uint8_t)(bits >> (held -= 8))}, 1);
    }
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&png, file.bytes, file.length));
    png.format = PNG_FORMAT_RGB;
    static srgb pixels[1024 * 384];
    assert_in_range(png.width * png.height, 1, COUNT_OF(pixels));
    assert_true(png_image_finish_read(&png, NULL, pixels, 0, NULL));
    assert_memory_equal(
        &pixels[(size_t)(down * png.height) * png.width + (size_t)(across * png.width)], &expected,
        sizeof expected);
    text_free(&file);
}

static void thinning_keeps_spikes_one_sample_wide(void **state)
{
    static double y[1000000];
    y[333333] = 1;
    y[777777] = -1;
    const path_outline line = outline_of(plotted(*state, y, COUNT_OF(y)), "\"series\"");
    assert_near(line.high[1] - line.low[1], 240, 0.1); /* the whole height of the panel */
    assert_in_range(line.points, 1000, 4 * 1080);
    assert_int_equal(line.strokes, 1);
}

static void a_line_breaks_at_values_that_are_not_finite(void **state)
{
    const double y[] = {NAN, 1, 2, NAN, 3, INFINITY, 1e308, 4, 5};
    const path_outline line = outline_of(plotted(*state, y, COUNT_OF(y)), "\"series\"");
    assert_int_equal(line.points, 5);
    assert_int_equal(line.strokes, 3);
}

static void constant_single_and_empty_series_are_drawn(void **state)
{
    const double y[] = {-87, -87, -87};
    assert_int_equal(outline_of(plotted(*state, y, 3), "\"series\"").points, 3);
    assert_contains(plotted(*state, y, 3), ">−87.0<");
    assert_int_equal(outline_of(plotted(*state, y, 1), "\"series\"").points, 1);
    assert_contains(plotted(*state, NULL, 0), ">No data<");
    assert_contains(plotted(*state, NULL, 0), " (mV)<");
}

static void row_zero_is_at_the_bottom_and_gaps_are_grey(void **state)
{
    const float by_column[] = {10, 30, 20, NAN};
    const char *svg = pictured(
        *state, (report_image){.values = by_column, {2, 2}, {2, 1}, .missing = "not activated"});
    assert_colour(svg, 0.25, 0.75, colour_at(REPORT_BLUE_TO_YELLOW, 0));
    assert_colour(svg, 0.75, 0.75, colour_at(REPORT_BLUE_TO_YELLOW, 0.5));
    assert_colour(svg, 0.25, 0.25, colour_at(REPORT_BLUE_TO_YELLOW, 1));
    assert_colour(svg, 0.75, 0.25, (srgb){0xd0, 0xd4, 0xd9});
    assert_contains(svg, ">not activated<");
}

static void a_reduced_image_can_keep_a_spark_of_one_pixel(void **state)
{
    enum { LINES = 8192, WIDTH = 8 };
    static float scan[LINES * WIDTH];
    scan[LINES / 2 * WIDTH + 3] = 100;
    const report_image image = {
        .colour = {"c", "µM", 0, 100}, scan, {LINES, WIDTH}, {WIDTH, 1}, .keep_peaks = true};
    assert_colour(pictured(*state, image), 0.5, 0.55, colour_at(REPORT_BLUE_TO_YELLOW, 1));
}

static void isolines_of_a_ramp_lie_where_it_has_their_values(void **state)
{
    /* Pixel centres of a field that rises from 0 to 10 across the image: lines at 1, 2, ... 9. */
    float ramp[20];
    for (int i = 0; i < COUNT_OF(ramp); i++)
        ramp[i] = ((float)i + 0.5f) / 2;
    const char *svg = pictured(
        *state,
        (report_image){.colour = {"t", "ms", 0, 10}, ramp, {20, 3}, {1, 0}, .isolines = true});
    const path_outline lines = outline_of(svg, "\"isolines\"");
    const double left = attribute(svg, "\"picture\"", " x=\"");
    const double width = attribute(svg, "\"picture\"", " width=\"");
    assert_near(lines.low[0], left + 0.1 * width, 0.2); /* lengths are rounded to a tenth */
    assert_near(lines.high[0], left + 0.9 * width, 0.2);
    assert_near(lines.high[1] - lines.low[1], attribute(svg, "\"picture\"", " height=\""), 0.2);
}

static void a_figure_of_pure_noise_stays_under_600_kB(void **state)
{
    enum { SIDE = 1200 };
    static float noise[SIDE * SIDE];
    uint64_t seed = 3;
    for (int i = 0; i < COUNT_OF(noise); i++)
        noise[i] = (float)test_uniform(&seed, 0, 1);
    const report_image image = {.values = noise, {SIDE, SIDE}, {1, SIDE}, .isolines = true};
    assert_in_range(strlen(pictured(*state, image)), 1, 600000);
}

static void users_text_stays_text_everywhere(void **state)
{
    const char *odd = "<x>%s";
    report *page = new_page(odd);
    report_fact(page, odd, odd, "%s", odd);
    report_notice(page, REPORT_WARNING, "%s", odd);
    report_section(page, "%s", odd);
    report_paragraph(page, "%s", odd);
    report_preformatted(page, odd);
    report_table(page, &(report_column){odd, odd}, 1);
    report_cell(page, "%s", odd);
    const report_figure named = {odd, odd, odd, REPORT_THIRD};
    const report_axis axis = {odd, odd, 0, 1};
    const report_series series = {odd, 1, .y = &(double){0.5}};
    const report_mark mark = {odd, 0.5, 0.5};
    report_add_plot(page, &(report_plot){named, axis, axis, &series, 1, &mark, 1});
    report_add_image(
        page, &(report_image){
                  named, axis, axis, axis, (float[]){0, NAN}, {2, 1}, {1, 2}, .missing = odd});
    report_add_times(page, &named, &odd, &(double){1}, 1);
    const char *html = finish(*state, page, "report.html");
    assert_int_equal(count_parts(html, "<x"), 0);
    assert_int_equal(count_parts(html, "&lt;x&gt;%s"), 37);
}

static void figure_files_have_safe_and_distinct_names(void **state)
{
    report *page = new_page("Names");
    const char *const names[] = {"../up", "a b", "A/B", ""};
    for (int i = 0; i < COUNT_OF(names); i++)
        report_add_plot(page, &(report_plot){{names[i], "Title"}});
    assert_non_null(finish(*state, page, "figures/___up.svg"));
    assert_non_null(scratch_read(*state, "figures/a_b.svg"));
    assert_non_null(scratch_read(*state, "figures/A_B-2.svg"));
    assert_non_null(scratch_read(*state, "figures/figure.svg"));
}

static void the_gravest_notice_comes_first_whenever_it_is_added(void **state)
{
    report *page = new_page("Order");
    report_section(page, "third");
    report_notice(page, REPORT_NOTE, "second");
    report_notice(page, REPORT_FAILURE, "foremost");
    const char *html = finish(*state, page, "report.html");
    assert_contains(strstr(strstr(html, "foremost"), "second"), "<h2>third");
}

static void a_folder_that_cannot_be_written_is_named(void **state)
{
    myo_error error;
    report *page = new_page("Lost");
    assert_int_equal(report_write(page, scratch_path(*state, "absent").text, &error), MYO_IO);
    assert_contains(error.message, "absent/report.html: cannot write");
    report_close(page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(thinning_keeps_spikes_one_sample_wide),
        scratch_test(a_line_breaks_at_values_that_are_not_finite),
        scratch_test(constant_single_and_empty_series_are_drawn),
        scratch_test(row_zero_is_at_the_bottom_and_gaps_are_grey),
        scratch_test(a_reduced_image_can_keep_a_spark_of_one_pixel),
        scratch_test(isolines_of_a_ramp_lie_where_it_has_their_values),
        scratch_test(a_figure_of_pure_noise_stays_under_600_kB),
        scratch_test(users_text_stays_text_everywhere),
        scratch_test(figure_files_have_safe_and_distinct_names),
        scratch_test(the_gravest_notice_comes_first_whenever_it_is_added),
        scratch_test(a_folder_that_cannot_be_written_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
