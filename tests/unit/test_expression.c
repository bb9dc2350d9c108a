/* The graph and its passes, on seeded random expressions. */
#include "model/walk.h"
#include "support/testing.h"

enum { LEAVES = 3, STEPS = 14, RECIPES = 2000 };

/* Straight-line code. The first steps are the leaves, 0, 1 and 2.5, and the last is the result. */
typedef struct {
    expr_op op;
    int operands[EXPR_MAX_OPERANDS];
} step;

typedef struct {
    step steps[STEPS];
    double leaves[LEAVES];
} recipe;

static const double numbers[] = {0, 1, 2.5};
enum { FIRST_OPERATION = LEAVES + COUNT_OF(numbers) };

static recipe random_recipe(uint64_t *seed)
{
    recipe made = {0};
    for (int i = 0; i < LEAVES; i++)
        made.leaves[i] = test_uniform(seed, -1, 2);
    for (int i = FIRST_OPERATION; i < STEPS; i++) {
        made.steps[i].op = (expr_op)(OP_NEGATE + test_bits(seed) % (OP_COUNT - OP_NEGATE));
        for (int k = 0; k < EXPR_MAX_OPERANDS; k++)
            made.steps[i].operands[k] = (int)(test_bits(seed) % (uint64_t)i);
    }
    return made;
}

/* Without the graph. NaN if a step is not modest, for the graph takes 0 x to be 0. */
static double followed(const recipe *made)
{
    double values[STEPS];
    memcpy(values, made->leaves, sizeof made->leaves);
    memcpy(values + LEAVES, numbers, sizeof numbers);
    for (int i = FIRST_OPERATION; i < STEPS; i++) {
        double operands[EXPR_MAX_OPERANDS];
        for (int k = 0; k < EXPR_MAX_OPERANDS; k++)
            operands[k] = values[made->steps[i].operands[k]];
        values[i] = expr_compute(made->steps[i].op, operands);
        if (!(fabs(values[i]) < 100))
            return NAN;
    }
    return values[STEPS - 1];
}

static expr built(expr_graph *graph, const recipe *made, int at)
{
    if (at < LEAVES)
        return expr_leaf(graph, LEAF_STATE, at);
    if (at < FIRST_OPERATION)
        return expr_number(graph, numbers[at - LEAVES]);
    expr operands[EXPR_MAX_OPERANDS] = {0};
    for (int k = 0; k < expr_operand_count(made->steps[at].op); k++)
        operands[k] = built(graph, made, made->steps[at].operands[k]);
    return expr_make(graph, made->steps[at].op, operands);
}

static double value_of(leaf_kind kind, int index, const void *values)
{
    (void)kind;
    return ((const double *)values)[index];
}

static void folding_and_sharing_change_no_value(void **state)
{
    (void)state;
    expr_graph graph = {0};
    uint64_t seed = 1;
    int checked = 0;
    for (int i = 0; i < RECIPES; i++) {
        const recipe made = random_recipe(&seed);
        const expr root = built(&graph, &made, STEPS - 1);
        assert_int_equal(built(&graph, &made, STEPS - 1), root);
        if (isnan(followed(&made)))
            continue;
        assert_near(expr_evaluate(&graph, root, value_of, made.leaves), followed(&made), 0);
        checked++;
    }
    assert_in_range(checked, RECIPES / 4, RECIPES);
    expr_graph_free(&graph);
}

static double followed_beside(recipe made, double offset)
{
    made.leaves[0] += offset;
    return followed(&made);
}

static void derivatives_match_finite_differences(void **state)
{
    (void)state;
    const double h = 1e-6;
    uint64_t seed = 2;
    int sloped = 0;
    for (int i = 0; i < 4 * RECIPES; i++) {
        const recipe made = random_recipe(&seed);
        const double ahead = (followed_beside(made, h) - followed(&made)) / h;
        const double behind = (followed(&made) - followed_beside(made, -h)) / h;
        /* Only where the function is smooth. */
        if (!(fabs(ahead - behind) < 1e-3))
            continue;
        expr_graph graph = {0};
        expr slope = built(&graph, &made, STEPS - 1);
        expr_differentiate(&graph, &slope, 1, expr_leaf(&graph, LEAF_STATE, 0));
        const double found = expr_evaluate(&graph, slope, value_of, made.leaves);
        expr_graph_free(&graph);
        /* The chain rule has no value at the root of a subexpression that stays 0. */
        if (isnan(found) && ahead == behind)
            continue;
        /* Values below 100 round by 1e-14, which is 1e-8 after the division by h. */
        assert_near(found, (ahead + behind) / 2, 1e-6 * (1 + fabs(ahead)));
        sloped += found != 0;
    }
    assert_in_range(sloped, RECIPES / 4, 4 * RECIPES);
}

static void replacing_a_leaf_equals_giving_it_that_value(void **state)
{
    (void)state;
    expr_graph graph = {0};
    uint64_t seed = 3;
    for (int i = 0; i < RECIPES; i++) {
        recipe made = random_recipe(&seed);
        expr root = built(&graph, &made, STEPS - 1);
        const expr first = expr_leaf(&graph, LEAF_STATE, 0);
        expr_replace(&graph, &root, 1, first, expr_leaf(&graph, LEAF_PARAMETER, 1));
        assert_false(expr_uses(&graph, root, first));
        const double found = expr_evaluate(&graph, root, value_of, made.leaves);
        made.leaves[0] = made.leaves[1];
        if (!isnan(followed(&made)))
            assert_near(found, followed(&made), 0);
    }
    expr_graph_free(&graph);
}

static void a_walk_does_not_depend_on_what_was_built_before(void **state)
{
    (void)state;
    expr_graph used = {0};
    uint64_t seed = 4;
    for (int i = 0; i < RECIPES; i++) {
        const recipe made = random_recipe(&seed);
        expr_graph fresh = {0};
        expr_walk first = walk_from(&fresh, (expr[]){built(&fresh, &made, STEPS - 1)}, 1);
        expr_walk second = walk_from(&used, (expr[]){built(&used, &made, STEPS - 1)}, 1);
        assert_int_equal(first.count, second.count);
        for (int k = 0; k < first.count; k++)
            assert_int_equal(expr_at(&fresh, first.nodes[k]).shape,
                             expr_at(&used, second.nodes[k]).shape);
        walk_free(&first);
        walk_free(&second);
        expr_graph_free(&fresh);
    }
    expr_graph_free(&used);
}

static void a_graph_may_be_as_deep_as_its_limit_and_no_larger(void **state)
{
    (void)state;
    expr_graph graph = {0};
    const expr time = expr_leaf(&graph, LEAF_TIME, 0);
    expr sum = time;
    int terms = 1;
    for (; graph.count < EXPR_MAX_NODES; terms++)
        sum = expr_add(&graph, sum, time);
    myo_error error;
    assert_ok(expr_status(&graph, "m", &error));
    assert_near(expr_evaluate(&graph, sum, value_of, (double[]){2}), 2.0 * terms, 0);
    assert_int_equal(expr_leaf_kinds(&graph, sum), 1u << LEAF_TIME);
    expr_add(&graph, sum, time);
    assert_int_equal(expr_status(&graph, "m", &error), MYO_BAD_INPUT);
    expr_graph_free(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_and_sharing_change_no_value),
        cmocka_unit_test(derivatives_match_finite_differences),
        cmocka_unit_test(replacing_a_leaf_equals_giving_it_that_value),
        cmocka_unit_test(a_walk_does_not_depend_on_what_was_built_before),
        cmocka_unit_test(a_graph_may_be_as_deep_as_its_limit_and_no_larger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
