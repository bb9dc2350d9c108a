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
                        tissue->matter,
                        .part = &tissue->part};
}

static frame_grid field_grid(const tissue_plan *plan)
{
    frame_grid points = sights_frame_grid(&plan->tissue);
    points.is_vtkhdf = plan->record.fields_are_vtkhdf;
    return points;
}

double sights_node_bytes(const tissue_plan *plan)
{
    const body *nodes = &plan->tissue.body;
    const grid_plane view = plane_of(&nodes->grid);
    const double point_bytes =
        SINGULARITIES_POINT_BYTES + (lookout_is_needed(&plan->tissue) ? LOOKOUT_POINT_BYTES : 0);
    return plan->record.tips_every > 0
               ? point_bytes * (double)(view.size[0] * view.size[1]) / (double)nodes->count
               : 0;
}

double sights_memory_bytes(const tissue_plan *plan)
{
    const grid *box = &plan->tissue.body.grid;
    const grid_plane view = plane_of(box);
    const bool is_filmed = plan->record.movie_every > 0;
    const double picture_bytes =
        portrait_suits(&plan->tissue)
            ? portrait_bytes(&plan->tissue, is_filmed ? MOVIE_MAX_FRAMES : 0)
            : 2 * slice_bytes(&view) + (is_filmed ? movie_bytes(box) : 0);
    return (plan->record.tips_every > 0 ? tips_bytes() : 0) +
           (ranks_is_first(plan->tissue.part.ranks) ? picture_bytes : 0);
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

static myo_status look_for_tips(sights *self, const double *V_mV, myo_error *error)
{
    if (self->watch.taken_mV)
        TRY(lookout_gather(&self->watch, V_mV, &V_mV, error));
    return tips_add(&self->tips, V_mV, error);
}

myo_status sights_start(sights *self, const tissue_plan *plan, double rest_mV, const double *V_mV,
                        myo_error *error)
{
    self->plan = plan;
    self->units = scale_at_start(plan, rest_mV);
    if (plan->record.tips_every == 0)
        return MYO_OK;
    const bool is_gathered = lookout_is_needed(&plan->tissue);
    if (is_gathered)
        TRY(lookout_open(&self->watch, &plan->tissue, error));
    TRY(tips_start(&self->tips, &plan->tissue.body.grid, is_gathered ? &self->watch.share : NULL,
                   self->units, timeline_ms(&plan->time, plan->record.tips_every), error));
    if (is_gathered)
        self->tips.finder.view = plane_packed(self->tips.finder.view);
    return look_for_tips(self, V_mV, error);
}

static myo_status lay_out_pictures(void *context, myo_error *error)
{
    sights *self = context;
    const geometry *tissue = &self->plan->tissue;
    const node_facts facts = {tissue};
    const grid_plane view = plane_of(&tissue->body.grid);
    if (!portrait_suits(tissue))
        return slice_has_ground(tissue) ? slice_make(&facts, &view, &self->slice, error) : MYO_OK;
    return self->plan->record.movie_every > 0
               ? portrait_make(&facts, PORTRAIT_FOR_MOVIE, &self->filmed, error)
               : MYO_OK;
}

static myo_status film_portrait(sights *self, double every_ms, myo_error *error)
{
    const partition *part = &self->plan->tissue.part;
    portrait *filmed = &self->filmed;
    void *nodes;
    size_t bytes;
    TRY(ranks_pool(part->ranks, filmed->nodes, sizeof *filmed->nodes * (size_t)filmed->node_count,
                   &nodes, &bytes, error));
    free(filmed->nodes);
    filmed->nodes = nodes;
    filmed->node_count = (int)(bytes / sizeof *filmed->nodes);
    return movie_start_nodes(&self->movie, filmed->nodes, filmed->node_count, part, self->units,
                             every_ms, error);
}

/* A pixel that has no muscle shows the nearest. */
static myo_status film_plane(sights *self, double every_ms, myo_error *error)
{
    const geometry *tissue = &self->plan->tissue;
    voltage_movie *movie = &self->movie;
    TRY(movie_start(movie, &tissue->body.grid, &tissue->part, self->units, every_ms, error));
    for (int j = 0; self->slice.nodes && j < movie->rows; j++)
        for (int i = 0; i < movie->columns; i++)
            movie->pixel_nodes[j * movie->columns + i] = slice_node_at(
                &self->slice, movie_pixel_middle(movie, 0, i), movie_pixel_middle(movie, 1, j));
    return ranks_broadcast(
        tissue->part.ranks, 0, movie->pixel_nodes,
        sizeof *movie->pixel_nodes * (size_t)movie->columns * (size_t)movie->rows, error);
}

static myo_status start_pictures(sights *self, myo_error *error)
{
    const tissue_plan *plan = self->plan;
    TRY(facts_enquire(&(node_facts){&plan->tissue}, lay_out_pictures, self, error));
    if (plan->record.movie_every == 0)
        return MYO_OK;
    const double every_ms = timeline_ms(&plan->time, plan->record.movie_every);
    return (portrait_suits(&plan->tissue) ? film_portrait : film_plane)(self, every_ms, error);
}

myo_status sights_record_to(sights *self, const char *folder, const double *V_mV, myo_error *error)
{
    const tissue_plan *plan = self->plan;
    const frame_grid points = field_grid(plan);
    if (plan->record.fields_every > 0)
        TRY(frames_open(folder, "fields", &points, &self->fields, error));
    TRY(start_pictures(self, error));
    if (plan->record.movie_every > 0)
        TRY(movie_add(&self->movie, V_mV, error));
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
    return start_pictures(self, error);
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

myo_status sights_look(sights *self, int64_t step, const double *V_mV, myo_error *error)
{
    if (timeline_is_due(step, self->plan->record.tips_every))
        TRY(look_for_tips(self, V_mV, error));
    return timeline_is_due(step, movie_every(self)) ? movie_add(&self->movie, V_mV, error) : MYO_OK;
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
    lookout_close(&self->watch);
}
