#include "compiler/regroup.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PARTS = 64 };

/* A term of a sum or a factor of a product. An inverted one is subtracted, or divides. */
typedef struct {
    expr node;
    bool is_inverted;
} part;

typedef struct {
    bool is_product;
    bool is_negated; /* of a product */
    part parts[MAX_PARTS];
    int count;
} flat_form;

typedef struct {
    expr_walk walk;
    int *uses;
    bool *is_shared; /* by rewritten node: taking it apart would compute it twice */
    int room;
} regrouping;

static void mark_shared(expr_graph *graph, regrouping *job, expr node)
{
    if (node >= job->room) {
        const int room = 2 * (node + 1);
        bool *grown = walk_allocate(graph, room, sizeof *grown);
        if (!grown)
            return;
        if (job->is_shared)
            memcpy(grown, job->is_shared, (size_t)job->room * sizeof *grown);
        free(job->is_shared);
        job->is_shared = grown;
        job->room = room;
    }
    job->is_shared[node] = true;
}

static bool is_shared(const regrouping *job, expr node)
{
    return node < job->room && job->is_shared[node];
}

static bool belongs_to(const flat_form *form, expr_op op)
{
    return op == OP_NEGATE || (form->is_product ? op == OP_MULTIPLY || op == OP_DIVIDE
                                                : op == OP_ADD || op == OP_SUBTRACT);
}

static flat_form flatten(const expr_graph *graph, const regrouping *job, expr root, bool is_product)
{
    flat_form form = {is_product, .parts = {{root}}, .count = 1};
    for (int i = 0; i < form.count && form.count < MAX_PARTS;) {
        part *each = &form.parts[i];
        const expr_node node = expr_at(graph, each->node);
        if (!belongs_to(&form, node.op) || variation_of(graph, each->node) == VARIES_NEVER ||
            (is_shared(job, each->node) && each->node != root && node.op != OP_NEGATE)) {
            i++;
            continue;
        }
        each->node = node.operands[0];
        if (node.op != OP_NEGATE) {
            const bool inverts = node.op == OP_SUBTRACT || node.op == OP_DIVIDE;
            form.parts[form.count++] = (part){node.operands[1], each->is_inverted != inverts};
        } else if (is_product) {
            form.is_negated = !form.is_negated;
        } else {
            each->is_inverted = !each->is_inverted;
        }
    }
    return form;
}

static expr join(expr_graph *graph, const flat_form *form, expr a, expr b, bool is_inverted)
{
    const expr_op op = form->is_product ? (is_inverted ? OP_DIVIDE : OP_MULTIPLY)
                                        : (is_inverted ? OP_SUBTRACT : OP_ADD);
    return expr_make(graph, op, (expr[EXPR_MAX_OPERANDS]){a, b});
}

/* Joins the parts that vary in one way to `so_far`. */
static expr gather(expr_graph *graph, const flat_form *form, variation kind, expr so_far)
{
    const expr neutral = form->is_product ? EXPR_ONE : EXPR_ZERO;
    expr divisor = neutral;
    for (int pass = 0; pass < 2; pass++)
        for (const part *each = form->parts; each < form->parts + form->count; each++) {
            if (variation_of(graph, each->node) != kind || each->is_inverted != pass)
                continue;
            if (form->is_product && each->is_inverted)
                divisor = expr_multiply(graph, divisor, each->node);
            else
                so_far = join(graph, form, so_far, each->node, each->is_inverted);
        }
    return join(graph, form, so_far, divisor, true);
}

static bool is_sum(expr_op op)
{
    return op == OP_ADD || op == OP_SUBTRACT;
}

static expr regroup_node(expr_graph *graph, const regrouping *job, expr root);

/* c (x + d) as c x + c d, which is one operation, and whose constants may join others. Returns
 * EXPR_NONE for a product of another form. */
static expr multiplied_out(expr_graph *graph, const regrouping *job, const flat_form *form, expr c)
{
    const part *varying = NULL;
    for (const part *each = form->parts; each < form->parts + form->count; each++) {
        if (variation_of(graph, each->node) == VARIES_NEVER)
            continue;
        if (varying || each->is_inverted || is_shared(job, each->node) ||
            variation_of(graph, each->node) != VARIES_FREELY)
            return EXPR_NONE;
        varying = each;
    }
    if (!varying || !is_sum(expr_at(graph, varying->node).op))
        return EXPR_NONE;
    expr_node sum = expr_at(graph, varying->node);
    if (variation_of(graph, sum.operands[0]) != VARIES_NEVER &&
        variation_of(graph, sum.operands[1]) != VARIES_NEVER)
        return EXPR_NONE;
    for (int k = 0; k < 2; k++)
        sum.operands[k] = regroup_node(graph, job, expr_multiply(graph, c, sum.operands[k]));
    return expr_make(graph, sum.op, sum.operands);
}

static expr regroup_node(expr_graph *graph, const regrouping *job, expr root)
{
    expr_node top = expr_at(graph, root);
    if (top.op == OP_NEGATE)
        top = expr_at(graph, top.operands[0]);
    const bool is_product = top.op == OP_MULTIPLY || top.op == OP_DIVIDE;
    if (variation_of(graph, root) == VARIES_NEVER || !(is_product || is_sum(top.op)))
        return root;
    const flat_form form = flatten(graph, job, root, is_product);
    expr result = expr_number(graph, !is_product ? 0 : form.is_negated ? -1 : 1);
    result = gather(graph, &form, VARIES_NEVER, result);
    const expr expanded = is_product ? multiplied_out(graph, job, &form, result) : EXPR_NONE;
    if (expanded != EXPR_NONE)
        return expanded;
    result = gather(graph, &form, VARIES_WITH_VOLTAGE, result);
    /* A sign alone stays outside, where a sum can absorb it. */
    const bool only_negates = is_product && result == expr_number(graph, -1);
    result = gather(graph, &form, VARIES_IN_TIME, only_negates ? EXPR_ONE : result);
    result = gather(graph, &form, VARIES_FREELY, result);
    return only_negates ? expr_unary(graph, OP_NEGATE, result) : result;
}

static expr regroup_rule(expr_graph *graph, expr original, expr rebuilt, void *context)
{
    regrouping *job = context;
    const expr result = regroup_node(graph, job, rebuilt);
    if (job->uses[job->walk.place[original]] > 1) {
        const expr_node node = expr_at(graph, result);
        mark_shared(graph, job, node.op == OP_NEGATE ? node.operands[0] : result);
    }
    return result;
}

void regroup(expr_graph *graph, expr *roots, int count)
{
    regrouping job = {walk_from(graph, roots, count)};
    job.uses = count_uses(graph, &job.walk, roots, count);
    if (job.uses)
        expr_rewrite(graph, roots, count, regroup_rule, &job);
    free(job.is_shared);
    free(job.uses);
    walk_free(&job.walk);
}
