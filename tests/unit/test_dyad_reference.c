/* The scalar version in expected-value mode, against the traces of an independent program. */
#include <stdio.h>
#include <stdlib.h>

#include "support/dyad_rig.h"

enum { MAX_ROWS = 200, MAX_COLUMNS = 20 };

/* The reference is printed to ten digits, and asks for this share of a column's largest value. */
#define AGREEMENT 1e-7

typedef struct {
    int rows, columns;
    char name[MAX_COLUMNS][16];
    double value[MAX_ROWS][MAX_COLUMNS], largest[MAX_COLUMNS];
} table;

static bool read_reference(const char *name, table *t)
{
    char line[1024];
    const int own_folder = (int)(strrchr(__FILE__, '/') - __FILE__);
    portable_snprintf(line, sizeof line, "%.*s/../../../shared/reference/dyad-cell/%s", own_folder,
                      __FILE__, name);
    FILE *file = fopen(line, "r");
    if (!file)
        return false;
    *t = (table){0};
    assert_non_null(fgets(line, sizeof line, file));
    for (char *word = strtok(line, ",\r\n"); word; word = strtok(NULL, ",\r\n"))
        portable_snprintf(t->name[t->columns++], sizeof t->name[0], "%s", word);
    for (; t->rows < MAX_ROWS && fgets(line, sizeof line, file); t->rows++) {
        char *next = line;
        for (int column = 0; column < t->columns; column++, next++) {
            t->value[t->rows][column] = portable_strtod(next, &next);
            t->largest[column] = fmax(t->largest[column], fabs(t->value[t->rows][column]));
        }
    }
    assert_int_equal(fclose(file), 0);
    assert_in_range(t->rows, 72, MAX_ROWS - 1);
    return true;
}

static double named_sample(const rig *r, const char *name)
{
    if (strcmp(name, "Vm") == 0)
        return r->V;
    for (int i = 0; i < r->batch->head.variable_count; i++)
        if (strcmp(name, r->batch->head.variables[i].name) == 0)
            return rig_sample(r, i);
    return NAN;
}

static void check_beat(const char *file, const char *cell)
{
    static table t;
    if (!read_reference(file, &t))
        skip();
    rig r = rig_open(cell, rig_defaults(VARIANT_PLAIN_EXPECTED));
    for (int row = 0; row < t.rows; row++) {
        rig_advance_to(&r, llround(t.value[row][0] / 0.05));
        for (int column = 1; column < t.columns; column++)
            check_near(named_sample(&r, t.name[column]), t.value[row][column],
                       AGREEMENT * t.largest[column], t.name[column], file, row + 2);
    }
    rig_close(&r);
}

static void a_beat_with_iso_matches_the_reference(void **state)
{
    (void)state;
    check_beat("expected_value_iso_on.csv", "{dyads: [1, 1, 1], start: standard}");
}

static void a_beat_without_iso_matches_the_reference(void **state)
{
    (void)state;
    check_beat("expected_value_iso_off.csv",
               "{dyads: [1, 1, 1], start: standard, set: {iso: off}}");
}

static void a_wave_between_dyads_matches_the_reference(void **state)
{
    (void)state;
    static table t;
    if (!read_reference("expected_value_wave.csv", &t))
        skip();
    rig r = rig_open("{dyads: [4, 3, 2], start: standard}", rig_defaults(VARIANT_PLAIN_EXPECTED));
    const dyad_grid *grid = &r.batch->design.typical.grid;
    const int source = dyad_index(grid, (int64_t[]){1, 0, 0});
    dyad_state d = rig_get(&r, source);
    d.c_ss = d.c_ds = 0.05;
    rig_put(&r, source, &d);

    for (int row = 0; row < t.rows; row++) {
        const double *expected = t.value[row];
        rig_advance_to(&r, llround(expected[0] / 0.05));
        const int64_t at[3] = {llround(expected[1]), llround(expected[2]), llround(expected[3])};
        d = rig_get(&r, dyad_index(grid, at));
        const double found[] = {1000 * d.c_i,  1000 * d.c_ss, 1000 * d.c_ds, d.c_jsr,
                                d.c_nsr,       d.trap,        d.nca,         d.ryr[RYR_C1],
                                d.ryr[RYR_O1], d.ryr[RYR_C2], d.ryr[RYR_C3]};
        for (int i = 0; i < COUNT_OF(found); i++)
            check_near(found[i], expected[4 + i], AGREEMENT * t.largest[4 + i], t.name[4 + i],
                       "expected_value_wave.csv", row + 2);
    }
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_beat_with_iso_matches_the_reference),
        cmocka_unit_test(a_beat_without_iso_matches_the_reference),
        cmocka_unit_test(a_wave_between_dyads_matches_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
