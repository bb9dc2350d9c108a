#include "fdtd/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "base/pages.h"

/* Planes begin at different places within a page, or their rows would share lines of the cache. */
enum { PAGE_BYTES = 4096, PLANE_SHIFT_BYTES = 1344 };

static yee_layer layer_of(const fdtd_plan *plan, int axis)
{
    const int64_t unit = axis == 0 ? YEE_GROUP : 1, size = plan->box.size[axis],
                  low_end = groups_of(plan->layer_cells, unit) * unit;
    if (plan->walls[axis] != WALL_ABSORBING)
        return (yee_layer){0};
    return (yee_layer){(int32_t)low_end,
                       (int32_t)greater(low_end, (size - plan->layer_cells) / unit * unit),
                       (int32_t)(groups_of(size, unit) * unit)};
}

yee_fields fields_lay_out(const fdtd_plan *plan, int ranks, int index, int64_t most_depth)
{
    const int64_t *size = plan->box.size, planes = size[2] + 1;
    yee_fields made = {plan, .real_bytes = plan->is_double ? sizeof(double) : sizeof(float),
                       .own = {planes * index / ranks, planes * (index + 1) / ranks}};
    made.depth = ranks > 1 ? greater(1, lesser(most_depth, planes / ranks / 4)) : most_depth;
    made.held = range_overlap((team_range){0, planes}, (team_range){made.own.begin - made.depth - 1,
                                                                    made.own.end + made.depth + 1});
    yee_layout *at = &made.layout;
    *at = (yee_layout){.layers = {layer_of(plan, 0), layer_of(plan, 1), layer_of(plan, 2)},
                       (int32_t)(groups_of(size[0] + 2, YEE_GROUP) * YEE_GROUP),
                       (int32_t)size[1] + 1,
                       (int32_t)made.held.begin,
                       .first_summed = (int32_t)made.own.begin,
                       (int32_t)lesser(made.own.end + 1, planes),
                       plan->frequency_count};
    at->profile_length =
        (int32_t)greater(at->pitch, groups_of(greater(at->rows, planes), YEE_GROUP) * YEE_GROUP);
    at->memories[0] = (int64_t)(at->rows + 2) * YEE_COMPONENTS * at->pitch;
    at->memories[1] = at->memories[0] + YEE_MEMORIES * yee_memory_stride(at, 0) * at->rows;
    const int64_t used = at->memories[1] +
                         YEE_MEMORIES * layer_slot(at->layers[1], at->rows) * at->pitch,
                  real_bytes = (int64_t)made.real_bytes;
    at->plane_stride =
        used + ((PLANE_SHIFT_BYTES - used * real_bytes) & (PAGE_BYTES - 1)) / real_bytes;
    at->memories[2] = (range_length(made.held) + 2) * at->plane_stride;
    return made;
}

int64_t fields_length(const yee_fields *self)
{
    return yee_memory_place(&self->layout, 2, 0, 0, self->held.end);
}

double fields_bytes(const yee_fields *self)
{
    return (double)self->real_bytes *
               ((double)fields_length(self) + (double)fields_sum_length(self)) +
           sizeof(uint32_t) * (double)(fields_group_count(self) + 2 * fields_row_count(self));
}

/* The depth into a layer, as a share of its thickness, of a place that is counted in cells. */
static double depth_at(const fdtd_plan *plan, int axis, double place)
{
    const double size = (double)plan->box.size[axis], thickness = (double)plan->layer_cells;
    return plan->walls[axis] == WALL_ABSORBING && place < size
               ? fmax(0, 1 - fmin(place, size - place) / thickness)
               : 0;
}

static void fill_profiles(const yee_fields *self, int axis)
{
    const fdtd_plan *plan = self->plan;
    double lowest_Hz = plan->frequency_count > 0 || plan->wave.Hz == 0 ? INFINITY : plan->wave.Hz;
    for (int i = 0; i < plan->frequency_count; i++)
        lowest_Hz = fmin(lowest_Hz, plan->Hz[i]);
    const double side_m = plan->box.side_m[axis], rate = plan->dt_s / (MU_0 * side_m),
                 most_shift = fmin(0.05, TWO_PI * EPSILON_0 * lowest_Hz);
    for (int64_t i = 0; i < self->layout.profile_length; i++) {
        real_set(self, self->profiles, yee_profile(&self->layout, axis, PROFILE_H_RATE) + i,
                 i < plan->box.size[axis] ? rate : 0);
        for (int is_magnetic = 0; is_magnetic < 2; is_magnetic++) {
            const double depth = depth_at(plan, axis, (double)i + 0.5 * is_magnetic);
            const double loss = 3.2 / (ETA_0 * side_m) * depth * depth * depth,
                         shift = most_shift * (1 - depth);
            const double change = expm1(-(loss + shift) * plan->dt_s / EPSILON_0);
            real_set(
                self, self->profiles,
                yee_profile(&self->layout, axis, is_magnetic ? PROFILE_H_KEEP : PROFILE_E_KEEP) + i,
                1 + change);
            real_set(
                self, self->profiles,
                yee_profile(&self->layout, axis, is_magnetic ? PROFILE_H_GAIN : PROFILE_E_GAIN) + i,
                loss * change / (loss + shift) * (is_magnetic ? rate : 1 / side_m));
        }
    }
}

double fields_gain(const yee_fields *self, const int64_t node[3], int axis)
{
    const int64_t group =
        (yee_row_number(&self->layout, node[1], node[2]) * self->layout.pitch + node[0]) /
        YEE_GROUP;
    return real_at(self, self->blocks,
                   (int64_t)self->block_numbers[group] * YEE_BLOCK + YEE_BLOCK / 2 +
                       (int64_t)axis * YEE_GROUP + node[0] % YEE_GROUP);
}

void fields_clear_metal(const yee_fields *self)
{
    for (int64_t row = 0; row < fields_row_count(self); row++) {
        int64_t node[3] = {0, row % self->layout.rows, self->held.begin + row / self->layout.rows};
        for (; node[0] <= self->plan->box.size[0]; node[0]++)
            for (int axis = 0; axis < 3; axis++)
                if (fields_gain(self, node, axis) == 0)
                    real_set(self, self->values, fields_place(self, node, axis), 0);
    }
}

/* At right angles to the grid's wave vector, so that the mode has no charge. */
static void find_amplitudes(const fdtd_plan *plan, double amplitudes[3])
{
    static const double leaning[3] = {1, -2, 4};
    double wave[3], along = 0, squared = 0, largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        wave[axis] = sin(TWO_PI / 4 * (double)plan->mode[axis] / (double)plan->box.size[axis]) /
                     plan->box.side_m[axis];
        along += wave[axis] * leaning[axis];
        squared += wave[axis] * wave[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        amplitudes[axis] = plan->mode[(axis + 1) % 3] && plan->mode[(axis + 2) % 3]
                               ? leaning[axis] - wave[axis] * along / squared
                               : 0;
        largest = fabs(amplitudes[axis]) > fabs(largest) ? amplitudes[axis] : largest;
    }
    for (int axis = 0; axis < 3; axis++)
        amplitudes[axis] /= largest;
}

static double mode_factor(const fdtd_plan *plan, int component, int axis, int64_t index)
{
    const double turn = TWO_PI / 2 * (double)plan->mode[axis] / (double)plan->box.size[axis];
    return component == axis ? cos(turn * ((double)index + 0.5)) : sin(turn * (double)index);
}

static myo_status start_in_mode(const yee_fields *self, myo_error *error)
{
    const fdtd_plan *plan = self->plan;
    double amplitudes[3], *along_x = calloc((size_t)self->layout.pitch, sizeof *along_x);
    if (!along_x)
        return FAIL_NO_MEMORY(error);
    find_amplitudes(plan, amplitudes);
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t i = 0; i <= plan->box.size[0]; i++)
            along_x[i] = amplitudes[axis] * mode_factor(plan, axis, 0, i);
        for (int64_t row = 0; row < fields_row_count(self); row++) {
            int64_t node[3] = {0, row % self->layout.rows,
                               self->held.begin + row / self->layout.rows};
            const double across =
                mode_factor(plan, axis, 1, node[1]) * mode_factor(plan, axis, 2, node[2]);
            for (; node[0] <= plan->box.size[0]; node[0]++)
                real_set(self, self->values, fields_place(self, node, axis),
                         fields_gain(self, node, axis) > 0 ? along_x[node[0]] * across : 0);
        }
    }
    free(along_x);
    return MYO_OK;
}

/* Each thread is the first to touch its rows, which places them in the memory nearest to it. */
static void clear_share(const team_member *member, void *context)
{
    const yee_fields *self = context;
    const team_range part = team_share(member, self->layout.plane_stride),
                     rest = team_share(member, fields_length(self) - self->layout.memories[2]);
    for (int64_t first = 0; first < self->layout.memories[2]; first += self->layout.plane_stride)
        memset(real_address(self, self->values, first + part.begin), 0,
               (size_t)range_length(part) * self->real_bytes);
    memset(real_address(self, self->values, self->layout.memories[2] + rest.begin), 0,
           (size_t)range_length(rest) * self->real_bytes);
}

myo_status fields_start(yee_fields *self, int threads, myo_error *error)
{
    self->values = pages_allocate((size_t)fields_length(self) * self->real_bytes);
    self->sums = calloc((size_t)fields_sum_length(self) + 1, self->real_bytes);
    self->profiles = pages_allocate((size_t)yee_profile(&self->layout, 3, 0) * self->real_bytes);
    if (!self->values || !self->sums || !self->profiles)
        return FAIL_NO_MEMORY(error);
    team_run(threads, clear_share, self);
    for (int axis = 0; axis < 3; axis++)
        fill_profiles(self, axis);
    TRY(fields_make_blocks(self, error));
    TRY(fields_make_contacts(self, error));
    return self->plan->has_mode ? start_in_mode(self, error) : MYO_OK;
}

void fields_free(yee_fields *self)
{
    free(self->values);
    free(self->sums);
    free(self->profiles);
    free(self->blocks);
    free(self->block_numbers);
    free(self->contacts);
    free(self->first_contacts);
}

uint64_t fields_hash(const yee_fields *self)
{
    const int64_t columns = self->plan->box.size[0] + 1,
                  rows = (int64_t)self->layout.rows * YEE_COMPONENTS;
    uint64_t sum = 0;
    for (int64_t row = self->own.begin * rows; row < self->own.end * rows; row++) {
        const int64_t first =
            yee_place(&self->layout, 0, row / rows, 0) + row % rows * self->layout.pitch;
        for (int64_t i = 0; i < columns; i++)
            sum += hash_double((uint64_t)(row * columns + i),
                               real_at(self, self->values, first + i) + 0.0);
    }
    return sum;
}
