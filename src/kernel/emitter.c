#include "kernel/emitter.h"

#include <stdlib.h>

#include "kernel/schedule.h"
#include "lane/lane.h"

static void add_number(digester *sum, int number)
{
    const unsigned bits = (unsigned)number;
    const unsigned char bytes[] = {bits, bits >> 8, bits >> 16, bits >> 24};
    digest_add(sum, bytes, sizeof bytes);
}

digest program_digest(const program *code)
{
    digester sum;
    digest_begin(&sum);
    add_number(&sum, code->is_double);
    add_number(&sum, code->slots[ARRAY_STATES]);
    add_number(&sum, code->slots[ARRAY_EXCHANGE]);
    add_number(&sum, code->fitted_count);
    add_number(&sum, code->first_fitted_slot);
    add_number(&sum, code->row_slot);
    add_number(&sum, code->count);
    for (int i = 0; i < code->count; i++) {
        const instruction *now = &code->instructions[i];
        add_number(&sum, (int)now->op);
        if (now->op == OP_LEAF) {
            add_number(&sum, (int)now->array);
            add_number(&sum, now->slot);
        }
        for (int k = 0; k < expr_operand_count(now->op); k++)
            add_number(&sum, now->operands[k]);
    }
    for (int i = 0; i < code->store_count; i++) {
        add_number(&sum, code->stores[i].value);
        add_number(&sum, (int)code->stores[i].array);
        add_number(&sum, code->stores[i].slot);
    }
    return digest_end(&sum);
}

static const char *const ARRAY_NAMES[ARRAY_COUNT] = {"constants", "moment", "states", "exchange"};

/* $N is an operand, and # the precision. Naming it spares the compiler the generic macros. */
static const char *const PATTERNS[OP_COUNT] = {
    [OP_NEGATE] = "-$0",
    [OP_ABS] = "v_abs_#($0)",
    [OP_FLOOR] = "v_floor_#($0)",
    [OP_SQRT] = "v_sqrt_#($0)",
    [OP_EXP] = "v_exp_#($0)",
    [OP_EXPM1] = "v_expm1_#($0)",
    [OP_LOG] = "v_log_#($0)",
    [OP_ROUGH_EXP2] = "v_rough_exp2_#($0)",
    [OP_ROUGH_LOG2] = "v_rough_log2_#($0)",
    [OP_BINADE] = "v_binade_#($0)",
    [OP_ADD] = "$0 + $1",
    [OP_SUBTRACT] = "$0 - $1",
    [OP_MULTIPLY] = "$0 * $1",
    [OP_DIVIDE] = "$0 / $1",
    [OP_FMA] = "v_fma_#($0, $1, $2)",
    [OP_IF_LESS] = "v_select_#(v_lt_#($0, $1), $2, $3)",
};

static const char *type_name(const program *code)
{
    return code->is_double ? "double" : "float";
}

static void emit_value(const program *code, int value, text *out)
{
    const instruction *source = &code->instructions[value];
    if (source->op != OP_LEAF)
        text_printf(out, "v%d", value);
    else if (array_is_uniform(source->array))
        text_printf(out, "UNIFORM(%s[%d])", ARRAY_NAMES[source->array], source->slot);
    else if (fitted_function(code, source) >= 0)
        text_printf(out, "fitted[%d]", fitted_function(code, source));
    else
        text_printf(out, "v_load_%s(%s + %d)", type_name(code), ARRAY_NAMES[source->array],
                    source->slot * LANE_GROUP);
}

static void emit_instruction(const program *code, int value, text *out)
{
    const instruction *now = &code->instructions[value];
    text_printf(out, "        const vreal v%d = ", value);
    for (const char *at = PATTERNS[now->op]; *at; at++) {
        if (*at == '#')
            text_add(out, type_name(code));
        else if (*at == '$')
            emit_value(code, now->operands[*++at - '0'], out);
        else
            text_add_bytes(out, at, 1);
    }
    text_add(out, ";\n");
}

static void emit_store(const program *code, program_store store, text *out)
{
    text_printf(out, "        v_store_%s(%s + %d, ", type_name(code), ARRAY_NAMES[store.array],
                store.slot * LANE_GROUP);
    text_printf(out, "v%d);\n", store.value);
}

/* Other loads are written where they are used, for their slots keep their values until then. */
static void emit_load_if_stored(const program *code, int value, text *out)
{
    for (int i = 0; i < code->store_count; i++)
        if (code->stores[i].value == value) {
            text_printf(out, "        const vreal v%d = ", value);
            emit_value(code, value, out);
            text_add(out, ";\n");
            return;
        }
}

static myo_status emit_body(const program *code, text *out, myo_error *error)
{
    timed_store *stores = program_time_stores(code);
    if (!stores)
        return FAIL_NO_MEMORY(error);
    if (code->fitted_count > 0)
        text_printf(out,
                    "        const row_places places = row_places_at(rows, exchange + %d);\n"
                    "        vfloat fitted[%d];\n",
                    code->row_slot * LANE_GROUP,
                    code->slots[ARRAY_EXCHANGE] - code->first_fitted_slot);
    for (int i = 0, done = 0, read = 0; i < code->count; i++) {
        for (; read <= fitted_function(code, &code->instructions[i]); read += FITTED_BATCH)
            text_printf(out, "        READ_FITTED(%d);\n", read);
        if (code->instructions[i].op == OP_LEAF)
            emit_load_if_stored(code, i, out);
        else
            emit_instruction(code, i, out);
        for (; done < code->store_count && stores[done].after == i; done++)
            emit_store(code, stores[done].store, out);
    }
    free(stores);
    return MYO_OK;
}

myo_status emit_kernel(const program *code, text *out, myo_error *error)
{
    text_printf(out,
                "/* Written by myoscale. */\n%s#include \"lane/generated.h\"\n\n"
                "KERNEL(kernel_%s)\n{\n    FOR_LANES (cell, count, LANE_REALS) {\n"
                "        BEGIN_CELL(%d, %d);\n",
                code->is_double ? "#define REAL_IS_DOUBLE\n" : "", program_digest(code).hex,
                code->slots[ARRAY_STATES], code->slots[ARRAY_EXCHANGE]);
    program ordered;
    myo_status status = program_schedule(code, &ordered, error);
    if (status == MYO_OK)
        status = emit_body(&ordered, out, error);
    program_free(&ordered);
    text_add(out, "    }\n}\n");
    return status == MYO_OK ? text_status(out, error) : status;
}
