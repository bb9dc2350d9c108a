#include <unistd.h>

#include "model/model.h"
#include "support/scratch.h"

/* Variables c.v0, c.v1 and so on, each defined as the next plus one. The last is undefined. */
static ode_model chain_of(int count)
{
    ode_model model = {0};
    myo_error error;
    for (int i = 0, index; i < count; i++) {
        char name[32];
        portable_snprintf(name, sizeof name, "c.v%d", i);
        assert_ok(model_add(&model, name, (model_place){"m", i + 1}, &index, &error));
        if (i + 1 == count)
            break;
        model.variables[index].kind = VARIABLE_DEFINED;
        model.variables[index].definition =
            expr_add(&model.graph, expr_leaf(&model.graph, LEAF_VARIABLE, i + 1), EXPR_ONE);
    }
    return model;
}

static void define(ode_model *model, int index, variable_kind kind, expr definition, expr initial)
{
    model->variables[index].kind = kind;
    model->variables[index].definition = definition;
    model->variables[index].initial = initial;
}

static void check_refused(ode_model *model, const char *message)
{
    int *order;
    myo_error error;
    assert_int_equal(model_order(model, &order, &error), MYO_BAD_INPUT);
    assert_null(order);
    assert_contains(error.message, message);
    model_free(model);
}

static void the_longest_chain_is_ordered_from_its_far_end(void **state)
{
    (void)state;
    enum { LAST = MODEL_MAX_VARIABLES - 1 };
    ode_model model = chain_of(MODEL_MAX_VARIABLES);
    define(&model, LAST, VARIABLE_DEFINED, EXPR_ONE, EXPR_NONE);
    int *order;
    myo_error error;
    assert_ok(model_order(&model, &order, &error));
    for (int i = 0; i <= LAST; i++) {
        assert_int_equal(order[i], LAST - i);
        assert_int_equal(model_find(&model, model.variables[i].name), i);
    }
    assert_int_equal(model_find(&model, "c.v"), -1);
    free(order);
    model_free(&model);
}

static void a_cycle_is_listed_without_what_leads_to_it(void **state)
{
    (void)state;
    ode_model model = chain_of(4);
    /* The cycle closes through a node that c.v0 shares. */
    define(&model, 3, VARIABLE_DEFINED, model.variables[0].definition, EXPR_NONE);
    check_refused(&model, "m:2: the definitions form a cycle: c.v1 -> c.v2 -> c.v3 -> c.v1");
    model = chain_of(1000);
    define(&model, 999, VARIABLE_DEFINED, model.variables[0].definition, EXPR_NONE);
    check_refused(&model, " -> ...");
}

static void a_state_breaks_a_cycle_but_its_rate_does_not(void **state)
{
    (void)state;
    ode_model model = chain_of(2);
    define(&model, 1, VARIABLE_STATE, expr_leaf(&model.graph, LEAF_VARIABLE, 0), EXPR_ONE);
    int *order;
    myo_error error;
    assert_ok(model_order(&model, &order, &error));
    assert_memory_equal(order, ((int[]){0, 1}), 2 * sizeof *order);
    free(order);
    define(&model, 0, VARIABLE_DEFINED, expr_leaf(&model.graph, LEAF_RATE, 1), EXPR_NONE);
    check_refused(&model, "cycle: c.v0 -> c.v1 -> c.v0");
}

static void incomplete_models_are_refused(void **state)
{
    (void)state;
    ode_model model = chain_of(3);
    check_refused(&model, "m:2: c.v1 uses c.v2, which has no value");
    model = chain_of(3);
    define(&model, 0, VARIABLE_STATE, EXPR_ONE, expr_leaf(&model.graph, LEAF_VARIABLE, 1));
    define(&model, 2, VARIABLE_TIME, EXPR_NONE, EXPR_NONE);
    check_refused(&model, "m:1: the initial value of c.v0 depends on time");
    model = chain_of(MODEL_MAX_STATES + 1);
    for (int i = 0; i < model.variable_count; i++)
        define(&model, i, VARIABLE_STATE, EXPR_ONE, EXPR_ONE);
    check_refused(&model, "c.v400 is a state too many");
}

static void a_file_past_the_limit_is_refused(void **state)
{
    const file_path path = scratch_path(*state, "large");
    myo_error error;
    char *bytes;
    size_t length;
    assert_ok(file_write(path.text, "", 0, &error));
    assert_int_equal(truncate(path.text, MODEL_MAX_FILE_BYTES + 1), 0);
    assert_int_equal(model_read_bytes(path.text, &bytes, &length, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "larger than 32 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_chain_is_ordered_from_its_far_end),
        cmocka_unit_test(a_cycle_is_listed_without_what_leads_to_it),
        cmocka_unit_test(a_state_breaks_a_cycle_but_its_rate_does_not),
        cmocka_unit_test(incomplete_models_are_refused),
        scratch_test(a_file_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
