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

/* On a device the exchange is a cell's own, so its slots lie side by side. */
typedef struct {
    const program *code;
    bool is_for_device;
    text *out;
} writer;

static const char *type_name(const program *code)
{
    return code->is_double ? "double" : "float";
}

static int offset_of(const writer *self, program_array array, int slot)
{
    return self->is_for_device && array == ARRAY_EXCHANGE ? slot : slot * LANE_GROUP;
}

static void emit_value(const writer *self, int value)
{
    const program *code = self->code;
    const instruction *source = &code->instructions[value];
    if (source->op != OP_LEAF)
        text_printf(self->out, "v%d", value);
    else if (array_is_uniform(source->array))
        text_printf(self->out, "UNIFORM(%s[%d])", ARRAY_NAMES[source->array], source->slot);
    else if (fitted_function(code, source) >= 0)
        text_printf(self->out, "fitted[%d]", fitted_function(code, source));
    else
        text_printf(self->out, "v_load_%s(%s + %d)", type_name(code), ARRAY_NAMES[source->array],
                    offset_of(self, source->array, source->slot));
}

static void emit_instruction(const writer *self, int value)
{
    const instruction *now = &self->code->instructions[value];
    text_printf(self->out, "        const vreal v%d = ", value);
    for (const char *at = PATTERNS[now->op]; *at; at++) {
        if (*at == '#')
            text_add(self->out, type_name(self->code));
        else if (*at == '$')
            emit_value(self, now->operands[*++at - '0']);
        else
            text_add_bytes(self->out, at, 1);
    }
    text_add(self->out, ";\n");
}

static void emit_store(const writer *self, program_store store)
{
    text_printf(self->out, "        v_store_%s(%s + %d, v%d);\n", type_name(self->code),
                ARRAY_NAMES[store.array], offset_of(self, store.array, store.slot), store.value);
}

/* Other loads are written where they are used, for their slots keep their values until then. */
static void emit_load_if_stored(const writer *self, int value)
{
    for (int i = 0; i < self->code->store_count; i++)
        if (self->code->stores[i].value == value) {
            text_printf(self->out, "        const vreal v%d = ", value);
            emit_value(self, value);
            text_add(self->out, ";\n");
            return;
        }
}

static myo_status emit_body(const writer *self, myo_error *error)
{
    const program *code = self->code;
    timed_store *stores = program_time_stores(code);
    if (!stores)
        return FAIL_NO_MEMORY(error);
    if (code->fitted_count > 0)
        text_printf(self->out,
                    "        const row_places places = row_places_at(rows, exchange + %d);\n"
                    "        vfloat fitted[%d];\n",
                    offset_of(self, ARRAY_EXCHANGE, code->row_slot),
                    code->slots[ARRAY_EXCHANGE] - code->first_fitted_slot);
    for (int i = 0, done = 0, read = 0; i < code->count; i++) {
        for (; read <= fitted_function(code, &code->instructions[i]); read += FITTED_BATCH)
            text_printf(self->out, "        READ_FITTED(%d);\n", read);
        if (code->instructions[i].op == OP_LEAF)
            emit_load_if_stored(self, i);
        else
            emit_instruction(self, i);
        for (; done < code->store_count && stores[done].after == i; done++)
            emit_store(self, stores[done].store);
    }
    free(stores);
    return MYO_OK;
}

/* A device hides waits behind other cells, and wants few values alive, so the order stays. */
myo_status emit_device_function(const program *code, const char *name, text *out, myo_error *error)
{
    text_printf(out, "CELL_FUNCTION(%s, %s)\n{\n        typedef v%s vreal;\n", name,
                type_name(code), type_name(code));
    TRY(emit_body(&(writer){code, true, out}, error));
    text_add(out, "}\n\n");
    return text_status(out, error);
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
        status = emit_body(&(writer){&ordered, false, out}, error);
    program_free(&ordered);
    text_add(out, "    }\n}\n");
    return status == MYO_OK ? text_status(out, error) : status;
}
