/* A run in a checkpoint. A component is a table with a row for each row of nodes, plane by plane.
 */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "fdtd/signals.h"
#include "fdtd/state.h"

typedef struct {
    const yee_fields *fields;
    archive *file;
    bool is_whole;
    void *packed; /* a plane of a component, as the file has no padding */
} transfer;

static stored_type stored_real(const yee_fields *fields)
{
    return fields->plan->is_double ? STORED_DOUBLE : STORED_FLOAT;
}

static void archive_plane(const transfer *job, const char *name, int64_t plane, void *array,
                          int64_t first)
{
    const yee_fields *fields = job->fields;
    const int64_t rows = fields->layout.rows, columns = fields->plan->box.size[0] + 1,
                  stride = (int64_t)YEE_COMPONENTS * fields->layout.pitch;
    const size_t row_bytes = (size_t)columns * fields->real_bytes;
    for (int64_t row = 0; row < rows; row++)
        memcpy(real_address(fields, job->packed, row * columns),
               real_address(fields, array, first + row * stride), row_bytes);
    archive_table(
        job->file, name, stored_real(fields),
        (archive_piece){(fields->plan->box.size[2] + 1) * rows, columns, plane * rows, rows},
        job->packed);
    for (int64_t row = 0; archive_is_reading(job->file) && row < rows; row++)
        memcpy(real_address(fields, array, first + row * stride),
               real_address(fields, job->packed, row * columns), row_bytes);
}

/* What the layers remember is kept as it lies in memory, a plane to a row. */
static void archive_memories(const transfer *job, int64_t plane)
{
    static const char *const names[3] = {"absorbed_x", "absorbed_y", "absorbed_z"};
    const yee_fields *fields = job->fields;
    const yee_layout *at = &fields->layout;
    const int64_t planes = fields->plan->box.size[2] + 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t first = yee_memory_place(at, axis, 0, 0, plane),
                      length = yee_memory_place(at, axis, 0, at->rows, plane) - first;
        const archive_piece piece = {axis == 2 ? layer_slot(at->layers[2], planes) : planes, length,
                                     axis == 2 ? layer_slot(at->layers[2], plane) : plane, 1};
        if (length > 0 && (axis < 2 || layer_holds(at->layers[2], plane)))
            archive_table(job->file, names[axis], stored_real(fields), piece,
                          real_address(fields, fields->values, first));
    }
}

static myo_status archive_planes(void *context, myo_error *error)
{
    const transfer *job = context;
    const yee_fields *fields = job->fields;
    const yee_layout *at = &fields->layout;
    const team_range planes = archive_is_reading(job->file) ? fields->held : fields->own;
    for (int64_t plane = planes.begin; plane < planes.end; plane++) {
        for (int i = 0; i < YEE_COMPONENTS; i++)
            archive_plane(job, fdtd_component_columns[i], plane, fields->values,
                          yee_place(at, 0, plane, i));
        archive_memories(job, plane);
        for (int i = 0; job->is_whole && plane >= at->first_summed && plane < at->end_summed &&
                        i < YEE_COMPONENTS * at->frequencies;
             i++) {
            char name[48];
            portable_snprintf(name, sizeof name, "sum_%d_E%c_%s", i / YEE_COMPONENTS,
                              "xyz"[i / 2 % 3], i % 2 ? "imaginary" : "real");
            archive_plane(job, name, plane, fields->sums,
                          yee_sum_place(at, i / YEE_COMPONENTS, 0, plane) +
                              (int64_t)(i % YEE_COMPONENTS) * at->pitch);
        }
    }
    return archive_status(job->file, error);
}

/* Of the grid, its step and its walls. */
static uint64_t digest_of(const fdtd_plan *plan)
{
    uint64_t sum = hash_bits(hash_double(0, plan->dt_s), plan->is_double);
    for (int axis = 0; axis < 3; axis++)
        sum = hash_bits(
            hash_bits(hash_double(sum, plan->box.side_m[axis]), (uint64_t)plan->box.size[axis]),
            (uint64_t)(plan->walls[axis] == WALL_ABSORBING ? -plan->layer_cells
                                                           : plan->walls[axis]));
    return sum;
}

static void archive_records(fdtd_state *run, archive *file)
{
    const fdtd_plan *plan = &run->plan;
    run->head.step = archive_between(file, "step", run->head.step, 0, plan->steps);
    if (plan->slot_count > 0 && run->head.step > 0)
        archive_table(file, "samples", STORED_DOUBLE,
                      (archive_piece){run->head.step, plan->slot_count, 0, run->head.step},
                      run->samples);
    if (line_length(plan) > 0)
        ARCHIVE_ARRAY(file, "plane_wave", run->line, 2 * line_length(plan));
    ARCHIVE_ARRAY(file, "energies_J", run->energies, fdtd_energy_count(run));
    ARCHIVE_VALUE(file, "pulse_energy_J", run->pulse_energy);
    ARCHIVE_VALUE(file, "sweep_seconds", run->sweep_seconds);
    ARCHIVE_VALUE(file, "exchange_seconds", run->exchange_seconds);
    ARCHIVE_VALUE(file, "survey_seconds", run->survey_seconds);
}

myo_status fdtd_archive(fdtd_state *run, archive *file, bool is_whole, myo_error *error)
{
    const yee_fields *fields = &run->fields;
    if (!archive_has(file, "fdtd"))
        archive_refuse(file, "is not that of a study of fields");
    archive_enter(file, "fdtd");
    uint64_t digest = digest_of(&run->plan);
    ARCHIVE_VALUE(file, "digest", digest);
    if (digest != digest_of(&run->plan))
        archive_refuse(file, "has other cells, walls, precision or courant than this study");
    if (is_whole)
        archive_records(run, file);
    TRY(archive_status(file, error));
    transfer job = {
        fields, file, is_whole,
        calloc((size_t)fields->layout.rows * (size_t)fields->layout.pitch, fields->real_bytes)};
    const myo_status status =
        job.packed ? archive_in_turn(file, archive_planes, &job, error) : FAIL_NO_MEMORY(error);
    free(job.packed);
    TRY(status);
    archive_leave(file);
    return archive_status(file, error);
}
