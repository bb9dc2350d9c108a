#include "ionic/saving.h"

#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "compiler/compiled.h"
#include "ionic/adapt.h"
#include "kernel/emitter.h"

enum { PIECE_VALUES = 1 << 17 };

/* A table whose columns go with slots of the cells' states. */
typedef struct {
    const char *name;
    int width; /* 0 if it is not stored or read */
    int slots[MODEL_MAX_STATES];
} slot_table;

typedef struct {
    const loaded_model *loaded;
    population_store store;
    archive *file;
    cell_rows *rows;
    bool is_single, has_memory; /* in the file; the latter is that of the adaptive step */
    slot_table states, held;
    double reals[PIECE_VALUES];
    float memory[ROWS_MAX_PIECE][2];
} transfer;

static const model_variable *state_variable(const loaded_model *loaded, int state)
{
    return &loaded->model.variables[loaded->membrane.state_variables[state]];
}

static myo_status add_file(const char *path, uint64_t *sum, myo_error *error)
{
    char *bytes;
    size_t length;
    TRY(model_read_bytes(path, &bytes, &length, error));
    uint64_t own = 0;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] != '\r')
            own = hash_bits(own, (unsigned char)bytes[i]);
    free(bytes);
    *sum += own;
    return MYO_OK;
}

myo_status ionic_digest_text(const ode_model *model, uint64_t *out, myo_error *error)
{
    enum { MOST_FILES = 1024 };
    const char *seen[MOST_FILES];
    int count = 0;
    *out = 0;
    for (int i = -1; i < model->variable_count && count < MOST_FILES; i++) {
        const char *path = i < 0 ? model->file : model->variables[i].place.file;
        bool is_new = path != NULL;
        for (int k = 0; is_new && k < count; k++)
            is_new = strcmp(seen[k], path) != 0;
        if (is_new)
            TRY(add_file(seen[count++] = path, out, error));
    }
    return MYO_OK;
}

/* A built-in model belongs to the version. */
static void archive_digest(const loaded_model *loaded, archive *file)
{
    if (loaded->is_built_in)
        return;
    uint64_t stored = loaded->text_digest;
    ARCHIVE_VALUE(file, "text_digest", stored);
    if (stored != loaded->text_digest)
        archive_refuse(file,
                       "was made with another text of the model %.150s, or of a file that it "
                       "imports; restore that, or begin a new study with start_from",
                       loaded->model.file);
}

static void refuse_states(const transfer *job, const char *model, const char *fault,
                          const char *state)
{
    archive_refuse(job->file, "has a cell of the model %.80s%s, where the study has %.80s: %s%.80s",
                   model, job->rows->place, job->loaded->head.name, fault, state);
}

static void list_states(const loaded_model *loaded, text *names, text *units)
{
    for (int i = 0; i < loaded->membrane.system.state_count; i++) {
        const model_variable *variable = state_variable(loaded, i);
        number_text unit;
        text_printf(names, "%s%s", i ? "," : "", variable->name);
        text_printf(units, "%s%s", i ? "," : "",
                    !model_unit_name(variable->unit, &unit) ? "?"
                    : *unit.text                            ? unit.text
                                                            : "1");
    }
}

/* Zero for one that is not stated, or has no name. */
static model_unit unit_in_list(const char *units, int place)
{
    for (; place > 0 && *units; units++)
        place -= *units == ',';
    char name[64];
    portable_snprintf(name, sizeof name, "%.*s", (int)strcspn(units, ","), units);
    return model_unit_named(strcmp(name, "1") == 0 ? "" : name);
}

static void match_states(transfer *job, const char *names, const char *units)
{
    const loaded_model *loaded = job->loaded;
    const char *model = archive_is_reading(job->file) ? archive_text(job->file, "model", "") : "";
    bool is_built_in = loaded->is_built_in;
    ARCHIVE_VALUE(job->file, "is_built_in", is_built_in);
    job->states = (slot_table){"states", loaded->membrane.system.state_count};
    for (int i = 0; i < job->states.width; i++)
        job->states.slots[i] = i;
    if (!archive_is_reading(job->file))
        return;
    if (is_built_in && loaded->is_built_in && strcmp(model, loaded->head.name) != 0)
        refuse_states(job, model, "the models must be the same", "");
    for (int i = 0; i < job->states.width; i++) {
        const model_variable *variable = state_variable(loaded, i);
        const int column = name_list_find(names, variable->name);
        const model_unit unit = unit_in_list(units, column);
        if (column < 0)
            refuse_states(job, model, "the saved one lacks the state ", variable->name);
        else if (unit.factor != 0 && variable->unit.factor != 0 &&
                 model_unit_factor(unit, variable->unit) != 1)
            refuse_states(job, model, "they have different units for the state ", variable->name);
        else if (column < job->states.width)
            job->states.slots[column] = i;
    }
    if (name_list_count(names) != job->states.width)
        refuse_states(job, model, "the saved one has more states", "");
}

static myo_status archive_names(transfer *job, myo_error *error)
{
    text names = {0}, units = {0};
    list_states(job->loaded, &names, &units);
    const myo_status status = names.failed || units.failed ? FAIL_NO_MEMORY(error) : MYO_OK;
    if (status == MYO_OK) {
        const char *stored_names = archive_text(job->file, "states_columns", text_string(&names));
        match_states(job, stored_names,
                     archive_text(job->file, "states_units", text_string(&units)));
    }
    text_free(&names);
    text_free(&units);
    return status;
}

/* Held terms mean something only to the program that computed them. Any other finds them anew. */
static void choose_held_terms(transfer *job)
{
    const compiled_model *compiled = job->loaded->compiled;
    const int first = job->states.width;
    const int count = compiled_own_slot(compiled, job->store.code) - first;
    job->held = (slot_table){"held_terms"};
    if (count == 0 || job->rows->starts_anew || !archive_has(job->file, "held_digest"))
        return;
    const digest own = program_digest(&compiled->renewal.code);
    if (strcmp(archive_text(job->file, "held_digest", own.hex), own.hex) == 0)
        job->held.width = count;
    for (int i = 0; i < job->held.width; i++)
        job->held.slots[i] = first + i;
}

static void archive_slots(transfer *job, const slot_table *table)
{
    const cell_rows *rows = job->rows;
    const program *code = job->store.code;
    const row_pair *const end = rows->pairs + rows->pair_count;
    const bool reads = archive_is_reading(job->file), is_single = job->is_single;
    const int width = table->width;
    if (width == 0)
        return;
    for (const row_pair *pair = rows->pairs; !reads && pair < end; pair++) {
        const size_t first = slot_index(code, ARRAY_STATES, 0, pair->cell);
        for (int i = 0; i < width; i++)
            set_real(
                job->reals, is_single, pair->row * width + i,
                number_at(code, job->store.states, first + LANE_GROUP * (size_t)table->slots[i]));
    }
    archive_table(job->file, table->name, is_single ? STORED_FLOAT : STORED_DOUBLE,
                  rows_piece(rows, width), job->reals);
    for (const row_pair *pair = rows->pairs; reads && pair < end; pair++) {
        const size_t first = slot_index(code, ARRAY_STATES, 0, pair->cell);
        for (int i = 0; i < width; i++)
            set_number(code, job->store.states, first + LANE_GROUP * (size_t)table->slots[i],
                       real_at(job->reals, is_single, pair->row * width + i));
    }
}

static void archive_memory(transfer *job)
{
    const cell_rows *rows = job->rows;
    const row_pair *const end = rows->pairs + rows->pair_count;
    float *last_mV = job->store.last_mV, *stir = job->store.stir;
    const bool reads = archive_is_reading(job->file);
    for (const row_pair *pair = rows->pairs; !reads && pair < end; pair++) {
        job->memory[pair->row][0] = last_mV[pair->cell];
        job->memory[pair->row][1] = stir[pair->cell];
    }
    if (job->has_memory)
        archive_table(job->file, "last_mV_and_stir", STORED_FLOAT, rows_piece(rows, 2),
                      job->memory);
    for (const row_pair *pair = rows->pairs; reads && pair < end; pair++) {
        last_mV[pair->cell] = job->has_memory ? job->memory[pair->row][0] : (float)pair->V_mV;
        stir[pair->cell] = job->has_memory ? job->memory[pair->row][1] : ADAPT_UNKNOWN_STIR;
    }
}

static myo_status archive_cells(transfer *job, myo_error *error)
{
    archive *file = job->file;
    if (!job->rows->starts_anew)
        archive_digest(job->loaded, file);
    for (int i = 0; job->rows->starts_anew && i < COUNT_OF(job->loaded->initial_keys); i++)
        if (job->loaded->initial_keys[i])
            rows_warn_of_initial_value(job->loaded->initial_keys[i]);
    TRY(archive_names(job, error));
    choose_held_terms(job);
    job->is_single = rows_are_single(file, !job->store.code->is_double);
    job->has_memory = job->store.stir && archive_has(file, "last_mV_and_stir");
    const int widest = (int)greater(greater(job->states.width, job->held.width), 1);
    while (archive_is_sound(file) &&
           job->rows->next(job->rows, lesser(PIECE_VALUES / widest, ROWS_MAX_PIECE))) {
        archive_slots(job, &job->states);
        archive_slots(job, &job->held);
        if (job->store.stir)
            archive_memory(job);
    }
    return archive_status(file, error);
}

myo_status ionic_archive(const loaded_model *loaded, population *all, archive *file,
                         cell_rows *rows, myo_error *error)
{
    transfer *job = calloc(1, sizeof *job);
    if (!job)
        return FAIL_NO_MEMORY(error);
    job->loaded = loaded;
    job->store = population_store_of(all);
    job->file = file;
    job->rows = rows;
    const myo_status status = archive_cells(job, error);
    if (status == MYO_OK && archive_is_reading(file))
        population_settle(all, job->held.width == 0);
    free(job);
    return status;
}
