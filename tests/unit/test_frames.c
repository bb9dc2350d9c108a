/* tests/e2e/test_frames.py reads a run's frames with VTK itself. */
#include <sys/stat.h>

#include "formats/frames.h"
#include "support/scratch.h"

static const frame_grid one_point = {{1, 1, 1}, {0, 0, 0}, {1, 1, 1}};
static const frame_array one_value = {"V_mV", (const float[]){-87}};

static void arrays_follow_their_lengths_at_the_stated_offsets(void **state)
{
    enum { POINTS = 5 * 29 * 31, BYTES = 4 * POINTS };
    static float floats[POINTS];
    static double doubles[POINTS];
    for (int i = 0; i < POINTS; i++)
        doubles[i] = floats[i] = (float)i / 8;
    const frame_grid points = {{5, 29, 31}, {0.25, 0, -1}, {0.5, 0.1, 2}};
    const frame_array arrays[] = {{"a<b", floats}, {"c", .doubles = doubles}};
    scratch *place = *state;
    myo_error error;
    assert_ok(frame_write(scratch_path(place, "map.vti").text, &points, arrays, 2, &error));

    const char *file = scratch_read(place, "map.vti");
    assert_contains(file,
                    "WholeExtent=\"0 4 0 28 0 30\" Origin=\"0.25 0 -1\" Spacing=\"0.5 0.1 2\"");
    assert_contains(file, "Name=\"a&lt;b\" format=\"appended\" offset=\"0\"");
    assert_contains(file, "Name=\"c\" format=\"appended\" offset=\"17988\"");
    const char *block = strstr(file, "\n_") + 2;
    for (int i = 0; i < 2; i++, block += 8 + BYTES) {
        assert_memory_equal(block, &(uint64_t){BYTES}, 8);
        assert_memory_equal(block + 8, floats, BYTES);
    }
    assert_near(frame_bytes(&points, 2), (double)place->content.length, 400);
}

static int listed_frames(scratch *place)
{
    const char *index = scratch_read(place, "fields.pvd");
    assert_contains(index, "</VTKFile>");
    return count_parts(index, "<DataSet");
}

static void the_index_is_always_whole_and_costs_linear_time(void **state)
{
    enum { FRAMES = 1000 };
    scratch *place = *state;
    myo_error error;
    frames *series;
    assert_ok(frames_open(place->folder.text, "fields", &one_point, &series, &error));
    int listed = 0, lines_written = 0;
    for (int i = 1; i <= FRAMES; i++) {
        assert_ok(frames_add(series, i / 10.0, &one_value, 1, &error));
        const int before = listed;
        listed = listed_frames(place);
        lines_written += listed == before ? 0 : listed;
        assert_in_range(listed, i - i / 50, i);
    }
    /* Rewriting it every time would take FRAMES / 2 lines a frame. */
    assert_in_range(lines_written, FRAMES, 100 * FRAMES);
    assert_ok(frames_flush(series, &error));
    frames_close(series);
    assert_int_equal(listed_frames(place), FRAMES);
    assert_contains(place->content.bytes, "timestep=\"0.3\" file=\"fields/000002.vti\"");
    assert_contains(scratch_read(place, "fields/000002.vti"), "format=\"ascii\">0.3<");
}

static void a_frame_that_cannot_be_written_stays_out_of_the_index(void **state)
{
    scratch *place = *state;
    myo_error error;
    frames *series;
    assert_ok(frames_open(place->folder.text, "fields", &one_point, &series, &error));
    assert_ok(frames_add(series, 0, &one_value, 1, &error));
    assert_int_equal(mkdir(scratch_path(place, "fields/000001.vti").text, 0777), 0);
    assert_int_equal(frames_add(series, 1, &one_value, 1, &error), MYO_IO);
    assert_contains(error.message, "000001.vti: cannot write");
    assert_ok(frames_flush(series, &error));
    frames_close(series);
    assert_int_equal(listed_frames(place), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(arrays_follow_their_lengths_at_the_stated_offsets),
        scratch_test(the_index_is_always_whole_and_costs_linear_time),
        scratch_test(a_frame_that_cannot_be_written_stays_out_of_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
