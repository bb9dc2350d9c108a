#include "tissue/sights.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "tissue/tissue_maps.h"

frame_grid sights_frame_grid(const geometry *tissue)
{
    const grid *box = &tissue->body.grid;
    const double first_mm = grid_position_mm(box, 0), h_mm = box->spacing_mm;
    return (frame_grid){{box->size[0], box->size[1], box->size[2]},
                        {first_mm, first_mm, first_mm},
                        {h_mm, h_mm, h_mm},
                        &tissue->body,
                        tissue->matter};
}

static frame_grid field_grid(const tissue_plan *plan)
{
    frame_grid points = sights_frame_grid(&plan->tissue);
    points.is_vtkhdf = plan->record.fields_are_vtkhdf;
    return points;
}

double sights_memory_bytes(const tissue_plan *plan)
{
    const grid *box = &plan->tissue.body.grid;
    const grid_plane view = plane_of(box);
    const bool is_filmed = plan->record.movie_every > 0;
    const double per_point = slice_is_needed(&plan->tissue) ? 2 * SLICE_BYTES_PER_POINT + 12 : 0;
    return (double)plan->tissue.body.count * 2 * sizeof(float) +
           per_point * (double)view.size[0] * (double)view.size[1] +
           (plan->record.tips_every > 0 ? tips_bytes(box) : 0) +
           (portrait_suits(&plan->tissue)
                ? portrait_bytes(&plan->tissue, is_filmed ? MOVIE_MAX_FRAMES : 0)
            : is_filmed ? movie_bytes(box)
                        : 0);
}

double sights_output_bytes(const tissue_plan *plan)
{
    const frame_grid points = sights_frame_grid(&plan->tissue);
    const double frame_count = (double)recording_count(&plan->time, plan->record.fields_every);
    return frame_count * frame_bytes(&points, 1) + tissue_maps_bytes(&plan->tissue);
}

/* A voltage that starts near 0 is scaled, unless it must rise by many mV to activate. */
static voltage_scale scale_at_start(const tissue_plan *plan, double V_mV)
{
    if (!voltage_may_be_normalised(V_mV))
        return VOLTAGE_IN_MV;
    const double level_mV = plan->record.levels.activation_mV;
    return voltage_may_be_normalised(level_mV) ? VOLTAGE_NORMALISED
           : level_mV > 0                      ? VOLTAGE_ABOVE_REST
                                               : VOLTAGE_IN_MV;
}

static myo_status start_slice(sights *self, myo_error *error)
{
    const geometry *tissue = &self->plan->tissue;
    if (!slice_is_needed(tissue))
        return MYO_OK;
    const grid_plane view = plane_of(&tissue->body.grid);
    TRY(slice_make(tissue, &view, &self->slice, error));
    self->plane_mV = malloc(sizeof(double) * (size_t)(view.size[0] * view.size[1]));
    return self->plane_mV ? MYO_OK : FAIL_NO_MEMORY(error);
}

/* Points further than `reach` nodes from muscle are NaN. */
static const double *watched_mV(sights *self, const double *V_mV, int reach)
{
    if (!self->plane_mV)
        return V_mV;
    slice_gather(&self->slice, V_mV, reach, self->plane_mV);
    return self->plane_mV;
}

/* Tips are followed across specks of fibrosis, but none is found within an obstacle. */
static void look_for_tips(sights *self, const double *V_mV)
{
    tips_add(&self->tips, watched_mV(self, V_mV, 1));
}

static void add_to_movie(sights *self, const double *V_mV)
{
    movie_add(&self->movie, self->movie.nodes ? V_mV : watched_mV(self, V_mV, SLICE_FAR));
}

myo_status sights_start(sights *self, const tissue_plan *plan, double rest_mV, const double *V_mV,
                        myo_error *error)
{
    self->plan = plan;
    self->units = scale_at_start(plan, rest_mV);
    TRY(start_slice(self, error));
    if (plan->record.tips_every == 0)
        return MYO_OK;
    TRY(tips_start(&self->tips, &plan->tissue.body.grid, self->units,
                   timeline_ms(&plan->time, plan->record.tips_every), error));
    if (self->plane_mV)
        self->tips.finder.view = plane_packed(self->tips.finder.view);
    look_for_tips(self, V_mV);
    return MYO_OK;
}

static myo_status start_movie(sights *self, myo_error *error)
{
    const geometry *tissue = &self->plan->tissue;
    const double every_ms = timeline_ms(&self->plan->time, self->plan->record.movie_every);
    if (portrait_suits(tissue)) {
        TRY(portrait_make(tissue, PORTRAIT_FOR_MOVIE, &self->filmed, error));
        return movie_start_nodes(&self->movie, self->filmed.nodes, self->filmed.node_count,
                                 self->units, every_ms, error);
    }
    TRY(movie_start(&self->movie, &tissue->body.grid, self->units, every_ms, error));
    if (self->plane_mV)
        self->movie.view = plane_packed(self->movie.view);
    return MYO_OK;
}

myo_status sights_record_to(sights *self, const char *folder, const double *V_mV, myo_error *error)
{
    const tissue_plan *plan = self->plan;
    const frame_grid points = field_grid(plan);
    if (plan->record.fields_every > 0)
        TRY(frames_open(folder, "fields", &points, &self->fields, error));
    if (plan->record.movie_every > 0) {
        TRY(start_movie(self, error));
        add_to_movie(self, V_mV);
    }
    TRY(tissue_maps_write_makeup(&plan->tissue, folder, error));
    return sights_write(self, 0, V_mV, error);
}

myo_status sights_reopen(sights *self, const char *folder, int64_t step, myo_error *error)
{
    const tissue_plan *plan = self->plan;
    const frame_grid points = field_grid(plan);
    if (plan->record.fields_every > 0)
        TRY(frames_reopen(folder, "fields", &points, &self->fields, error));
    for (int64_t at = 0; self->fields && at <= step; at += plan->record.fields_every)
        TRY(frames_recall(self->fields, timeline_ms(&plan->time, at), error));
    return plan->record.movie_every > 0 ? start_movie(self, error) : MYO_OK;
}

static int64_t movie_every(const sights *self)
{
    return self->movie.levels ? self->plan->record.movie_every : 0;
}

int64_t sights_next_look(const sights *self, int64_t step)
{
    return lesser(timeline_next_multiple(step, self->plan->record.tips_every),
                  timeline_next_multiple(step, movie_every(self)));
}

int64_t sights_next_write(const sights *self, int64_t step)
{
    return timeline_next_multiple(step, self->fields ? self->plan->record.fields_every : 0);
}

void sights_look(sights *self, const team_member *member, int64_t step, const double *V_mV)
{
    if (member->rank > 0)
        return;
    if (timeline_is_due(step, self->plan->record.tips_every))
        look_for_tips(self, V_mV);
    if (timeline_is_due(step, movie_every(self)))
        add_to_movie(self, V_mV);
}

myo_status sights_write(sights *self, int64_t step, const double *V_mV, myo_error *error)
{
    if (!self->fields || !timeline_is_due(step, self->plan->record.fields_every))
        return MYO_OK;
    const frame_array voltage = {"V_mV", .doubles = V_mV};
    return frames_add(self->fields, timeline_ms(&self->plan->time, step), &voltage, 1, error);
}

myo_status sights_flush(sights *self, myo_error *error)
{
    return frames_flush(self->fields, error);
}

myo_status sights_analyse(sights *self, const activation_map *beats, myo_error *error)
{
    free(self->frequency.Hz);
    return frequency_map_make(&self->movie, beats, &self->frequency, error);
}

void sights_close(sights *self)
{
    free(self->frequency.Hz);
    frames_close(self->fields);
    tips_free(&self->tips);
    movie_free(&self->movie);
    portrait_free(&self->filmed);
    slice_free(&self->slice);
    free(self->plane_mV);
}
