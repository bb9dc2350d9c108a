#include "markov/mirror.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "markov/product_gpu.h"

enum { MOST_DOT_GROUPS = 256 };
enum { SLICE_STARTS, SOURCES, RATES, EXITS, MATRIX_ARRAYS };

struct mirror {
    device *target;
    device_kernel *multiply, *add, *dot;
    device_buffer *matrix[MATRIX_ARRAYS], *parts;
    double *host_parts;
    int64_t count;
    int dot_groups, vector_count;
    struct {
        double *host;
        device_buffer *copy;
        bool has_changed;
    } vectors[];
};

static int64_t longest_row_of_slice(const flow_matrix *flows, int64_t slice)
{
    int64_t longest = 0;
    for (int64_t row = slice * MIRROR_SLICE_ROWS;
         row < lesser((slice + 1) * MIRROR_SLICE_ROWS, flows->count); row++)
        longest = greater(longest, flows->starts[row + 1] - flows->starts[row]);
    return longest;
}

static int64_t padded_entries(const flow_matrix *flows)
{
    int64_t entries = 0;
    for (int64_t slice = 0; slice < groups_of(flows->count, MIRROR_SLICE_ROWS); slice++)
        entries += MIRROR_SLICE_ROWS * longest_row_of_slice(flows, slice);
    return entries;
}

myo_status mirror_check_room(const device *target, const flow_matrix *flows, int vector_count,
                             myo_error *error)
{
    const double entries = (double)padded_entries(flows), count = (double)flows->count;
    return device_require_memory(target, "the chain",
                                 entries * (sizeof(int32_t) + sizeof(double)) +
                                     count * sizeof(double) * (vector_count + 1),
                                 fmax(entries, count) * sizeof(double), error);
}

static size_t vector_bytes(const mirror *self)
{
    return sizeof(double) * (size_t)self->count;
}

static myo_status find_kernels(mirror *self, myo_error *error)
{
    device_program *program;
    TRY(device_compile(self->target, "Markov", "#include \"markov/product.cl\"\n", &program,
                       error));
    TRY(device_find_kernel(program, "multiply", DEVICE_REACTION, &self->multiply, error));
    TRY(device_find_kernel(program, "add_weighted", DEVICE_OTHER, &self->add, error));
    return device_find_kernel(program, "dot_parts", DEVICE_OTHER, &self->dot, error);
}

myo_status mirror_open(device *target, double *const *vectors, int vector_count, int64_t count,
                       mirror **out, myo_error *error)
{
    mirror *self = *out = calloc(1, sizeof *self + sizeof *self->vectors * (size_t)vector_count);
    if (!self)
        return FAIL_NO_MEMORY(error);
    self->target = target;
    self->count = count;
    self->vector_count = vector_count;
    self->dot_groups = (int)lesser(groups_of(count, MIRROR_GROUP_SIZE), MOST_DOT_GROUPS);
    TRY(find_kernels(self, error));
    const size_t part_bytes =
        sizeof(double) * PASS_MAX_STAGES * PASS_MAX_OBSERVED * (size_t)self->dot_groups;
    TRY(device_allocate(target, part_bytes, &self->parts, error));
    TRY(device_allocate_host(target, part_bytes, (void **)&self->host_parts, error));
    for (int i = 0; i < vector_count; i++) {
        if (!(self->vectors[i].host = vectors[i]))
            continue;
        TRY(device_allocate(target, vector_bytes(self), &self->vectors[i].copy, error));
        device_upload(target, DEVICE_MAIN, self->vectors[i].copy, 0, vectors[i],
                      vector_bytes(self));
    }
    return device_wait(target, DEVICE_MAIN, error);
}

/* Its memory goes with the device. */
void mirror_close(mirror *self)
{
    if (self)
        (void)device_wait_all(self->target, NULL);
    free(self);
}

/* A short row is filled up with its own column, at a rate of 0. */
static void lay_side_by_side(const flow_matrix *flows, int64_t *starts, int32_t *sources,
                             double *rates)
{
    for (int64_t slice = 0; slice < groups_of(flows->count, MIRROR_SLICE_ROWS); slice++)
        starts[slice + 1] = starts[slice] + MIRROR_SLICE_ROWS * longest_row_of_slice(flows, slice);
    for (int64_t row = 0; row < flows->count; row++) {
        const int64_t *slice = &starts[row / MIRROR_SLICE_ROWS];
        for (int64_t i = slice[0] + row % MIRROR_SLICE_ROWS, from = flows->starts[row];
             i < slice[1]; i += MIRROR_SLICE_ROWS, from++) {
            sources[i] = from < flows->starts[row + 1] ? flows->sources[from] : (int32_t)row;
            rates[i] = from < flows->starts[row + 1] ? flows->rates[from] : 0;
        }
    }
}

static myo_status send_matrix(mirror *self, void *const *arrays, const size_t *bytes,
                              myo_error *error)
{
    for (int i = 0; i < MATRIX_ARRAYS; i++) {
        device_free(self->target, self->matrix[i]);
        self->matrix[i] = NULL;
        TRY(device_allocate(self->target, bytes[i], &self->matrix[i], error));
        device_upload(self->target, DEVICE_MAIN, self->matrix[i], 0, arrays[i], bytes[i]);
        TRY(device_wait(self->target, DEVICE_MAIN, error));
    }
    return MYO_OK;
}

myo_status mirror_set_flows(mirror *self, const flow_matrix *flows, myo_error *error)
{
    const size_t entries = (size_t)padded_entries(flows),
                 slices = (size_t)groups_of(flows->count, MIRROR_SLICE_ROWS);
    const size_t bytes[MATRIX_ARRAYS] = {sizeof(int64_t) * (slices + 1), sizeof(int32_t) * entries,
                                         sizeof(double) * entries, vector_bytes(self)};
    int64_t *starts = calloc(slices + 1, sizeof *starts);
    int32_t *sources = calloc(entries + 1, sizeof *sources);
    double *rates = calloc(entries + 1, sizeof *rates);
    myo_status status = starts && sources && rates ? MYO_OK : FAIL_NO_MEMORY(error);
    if (status == MYO_OK) {
        lay_side_by_side(flows, starts, sources, rates);
        status = send_matrix(self, (void *[]){starts, sources, rates, flows->exits}, bytes, error);
    }
    free(starts);
    free(sources);
    free(rates);
    return status;
}

static device_buffer *to_change(mirror *self, int vector)
{
    self->vectors[vector].has_changed = true;
    return self->vectors[vector].copy;
}

void mirror_clear(mirror *self, int vector)
{
    device_zero(self->target, DEVICE_MAIN, to_change(self, vector), 0, vector_bytes(self));
}

static void launch_stage(mirror *self, const product_pass *pass, const pass_stage *stage,
                         int32_t *parts)
{
    const device_grid rows = device_grid_over((size_t)self->count, MIRROR_GROUP_SIZE);
    const device_grid groups = {{(size_t)self->dot_groups}, {MIRROR_GROUP_SIZE}};
    const device_argument count = DEVICE_VALUE(self->count),
                          result = DEVICE_BUFFER(to_change(self, stage->to));
    device_buffer *const *matrix = self->matrix;
    DEVICE_LAUNCH(
        self->target, DEVICE_MAIN, self->multiply, rows, count, DEVICE_BUFFER(matrix[SLICE_STARTS]),
        DEVICE_BUFFER(matrix[SOURCES]), DEVICE_BUFFER(matrix[RATES]), DEVICE_BUFFER(matrix[EXITS]),
        DEVICE_BUFFER(self->vectors[stage->from].copy),
        DEVICE_BUFFER(self->vectors[stage->base].copy), DEVICE_VALUE(stage->factor), result);
    for (const pass_gain *gain = stage->gains; gain < stage->gains + stage->gain_count; gain++)
        DEVICE_LAUNCH(self->target, DEVICE_MAIN, self->add, rows, count, result,
                      DEVICE_VALUE(gain->weight), DEVICE_BUFFER(to_change(self, gain->vector)));
    for (int i = 0; stage->is_observed && i < pass->observed_count; i++, *parts += self->dot_groups)
        DEVICE_LAUNCH(self->target, DEVICE_MAIN, self->dot, groups, count, result,
                      DEVICE_BUFFER(self->vectors[pass->first_observed + i].copy),
                      DEVICE_BUFFER(self->parts), DEVICE_VALUE(*parts));
}

myo_status mirror_take(mirror *self, product_pass *pass, myo_error *error)
{
    int32_t parts = 0;
    for (int stage = 0; stage < pass->count; stage++)
        launch_stage(self, pass, &pass->stages[stage], &parts);
    device_download(self->target, DEVICE_MAIN, self->host_parts, self->parts, 0,
                    sizeof(double) * (size_t)parts);
    TRY(device_wait(self->target, DEVICE_MAIN, error));
    const double *part = self->host_parts;
    for (int stage = 0; stage < pass->count; stage++)
        for (int i = 0; pass->stages[stage].is_observed && i < pass->observed_count; i++) {
            pass->found[stage][i] = 0;
            for (int group = 0; group < self->dot_groups; group++)
                pass->found[stage][i] += *part++;
        }
    return MYO_OK;
}

myo_status mirror_fetch(mirror *self, myo_error *error)
{
    if (!self)
        return MYO_OK;
    for (int i = 0; i < self->vector_count; i++) {
        if (self->vectors[i].has_changed)
            device_download(self->target, DEVICE_MAIN, self->vectors[i].host, self->vectors[i].copy,
                            0, vector_bytes(self));
        self->vectors[i].has_changed = false;
    }
    return device_wait(self->target, DEVICE_MAIN, error);
}
