/* The tuned kernel: one pass over a cell, in which diffusion trails the reaction by a few tiles.
 *
 * The reaction writes the diffusing fields to a small sliding window. When threads share a cell,
 * each first reacts the tiles at both ends of its part, so that its neighbours can copy them. */
#ifndef DYAD_TUNED_SWEEP_H
#define DYAD_TUNED_SWEEP_H

#include <string.h>

#include "dyad/tuned_calcium.h"

enum { WINDOW_SPARE_TILES = 3 }; /* more means fewer slides, and more cache */

typedef struct {
    real sum[MEAN_COUNT];
} tile_sums;

/* The weights of diffusion in one medium, from which any tile's stencil is cut. */
typedef struct {
    real ramp[3 * TILE];       /* along the outer axis: zeros, the weight, zeros */
    real *below[2], *above[2]; /* along the inner axes, where they repeat with each plane */
} medium;

/* One thread's. The arrays that the pointers name follow it in memory. */
typedef struct {
    constants k;
    channel_scratch scratch;
    medium cytosol, sr;
    reacted window;
    reacted ends; /* the first tiles of this thread's part, then the last ones */
    tile_sums *sums;
    const dyad_setup *setup; /* that `k` and the media were made for */
} workspace;

/* How many tiles on either side diffusion reads. */
static int lag_of(const dyad_grid *grid)
{
    return round_up(grid->reach, TILE) / TILE;
}

static int window_tiles(const dyad_grid *grid)
{
    return 3 * lag_of(grid) + WINDOW_SPARE_TILES;
}

/* Places the arrays after the workspace, if there is one, and returns the size of the whole. */
static size_t lay_out(const dyad_grid *grid, workspace *w)
{
    /* The extra group keeps arrays from lying a multiple of 4 kB apart, where they would collide.
     */
    const size_t wall = (size_t)round_up(grid->reach, LANE_GROUP) + TILE + LANE_GROUP;
    const size_t window = (size_t)window_tiles(grid) * TILE + LANE_GROUP;
    const size_t ends = (size_t)lag_of(grid) * 2 * TILE;
    if (w) {
        real *next = (real *)(w + 1);
        for (int place = 0; place < 2; place++, next += 4 * wall) {
            w->cytosol.below[place] = next;
            w->cytosol.above[place] = next + wall;
            w->sr.below[place] = next + 2 * wall;
            w->sr.above[place] = next + 3 * wall;
        }
        for (int f = 0; f < DIFFUSING_FIELDS; f++, next += window + ends) {
            w->window.field[f] = next;
            w->ends.field[f] = next + window;
        }
        w->sums = (tile_sums *)next;
    }
    return sizeof(workspace) + sizeof(real) * (8 * wall + DIFFUSING_FIELDS * (window + ends)) +
           sizeof(tile_sums) * (size_t)round_up(tile_count(grid), LANE_GROUP);
}

static size_t workspace_bytes(const dyad_grid *grid)
{
    return lay_out(grid, NULL);
}

static void prepare_medium(const dyad_grid *grid, const double *lambda, medium *m)
{
    /* No tile reads further, which matters where each small cell has weights of its own. */
    const int places = round_up(grid->count, LANE_GROUP);
    const int used = places < grid->reach + TILE ? places : grid->reach + TILE;
    for (int i = 0; i < TILE; i++)
        m->ramp[TILE + i] = (real)lambda[grid->order[2]];
    for (int place = 0; place < 2; place++) {
        const int axis = grid->order[place], stride = grid->stride[axis],
                  last = grid->size[axis] - 1;
        for (int i = 0, coordinate = 0, run = 0; i < used; i++) {
            m->below[place][i] = coordinate > 0 ? (real)lambda[axis] : 0;
            m->above[place][i] = coordinate < last ? (real)lambda[axis] : 0;
            if (++run == stride) {
                run = 0;
                coordinate = coordinate < last ? coordinate + 1 : 0;
            }
        }
    }
}

static void prepare_workspace(const dyad_setup *setup, void *memory)
{
    const dyad_grid *grid = &setup->grid;
    workspace *w = memset(memory, 0, workspace_bytes(grid));
    lay_out(grid, w);
    w->setup = setup;
    set_fixed_constants(setup, &w->k);
    prepare_medium(grid, setup->lambda_cytosol, &w->cytosol);
    prepare_medium(grid, setup->lambda_sr, &w->sr);
}

static bool weights_differ(const double *a, const double *b)
{
    return a[0] != b[0] || a[1] != b[1] || a[2] != b[2];
}

/* Readies a workspace for a cell, whose parameters may not be those of the cell before. */
static void turn_to(const dyad_job *job, workspace *w)
{
    const dyad_setup *setup = job->setup;
    if (setup != w->setup) {
        set_fixed_constants(setup, &w->k);
        if (weights_differ(setup->lambda_cytosol, w->setup->lambda_cytosol))
            prepare_medium(&setup->grid, setup->lambda_cytosol, &w->cytosol);
        if (weights_differ(setup->lambda_sr, w->setup->lambda_sr))
            prepare_medium(&setup->grid, setup->lambda_sr, &w->sr);
        w->setup = setup;
    }
    set_step_constants(setup, job->drive, job->step, &w->k);
}

static int within_tile(int count)
{
    return count < 0 ? 0 : count > TILE ? TILE : count;
}

static stencil stencil_of(const dyad_grid *grid, const medium *m, int first)
{
    const int inner = first % grid->reach;
    return (stencil){{m->below[0] + inner, m->below[1] + inner,
                      m->ramp + TILE - within_tile(grid->reach - first)},
                     {m->above[0] + inner, m->above[1] + inner,
                      m->ramp + 2 * TILE - within_tile(grid->count - grid->reach - first)}};
}

static void diffuse_tile(const dyad_job *job, workspace *w, int number, reacted in)
{
    const dyad_grid *grid = &job->setup->grid;
    const tile t = tile_at(job, number);
    diffuse(&w->k, grid, &t, stencil_of(grid, &w->cytosol, t.first),
            stencil_of(grid, &w->sr, t.first), in);
    if (job->watched)
        sum_state(&t, w->sums[number].sum);
    profile_lap(job->profile, PART_DIFFUSION);
}

static void react_tile(const dyad_job *job, workspace *w, int number, reacted out)
{
    const tile t = tile_at(job, number);
    real *sums = w->sums[number].sum;
    sums[MEAN_CAMK] = advance_channels(job, &w->k, &t, &w->scratch);
    react(&w->k, &t, &w->scratch, out, sums);
    profile_lap(job->profile, PART_CONCENTRATIONS);
}

static reacted tile_of(reacted first, int tiles)
{
    for (int f = 0; f < DIFFUSING_FIELDS; f++)
        first.field[f] += (ptrdiff_t)tiles * TILE;
    return first;
}

/* Places are counted from the start of a tile, and may lie before it. */
static void copy_places(reacted to, reacted from, int begin, int end)
{
    for (int f = 0; f < DIFFUSING_FIELDS; f++)
        memmove(to.field[f] + begin, from.field[f] + begin, (size_t)(end - begin) * sizeof(real));
}

/* What lies outside the cell has no weight, but must be finite, whatever cell came before. */
static void clear_places(reacted to, int begin, int end)
{
    for (int f = 0; f < DIFFUSING_FIELDS; f++)
        memset(to.field[f] + begin, 0, (size_t)(end - begin) * sizeof(real));
}

/* The tiles that one thread advances, and where it finds those that were reacted beforehand. */
typedef struct {
    int begin, end;
    int ends_done;                 /* how many tiles at each end are in the workspace's `ends` */
    const reacted *before, *after; /* the `ends` of the neighbours, or NULL at a wall */
} part;

static const reacted *find_done(const workspace *w, const part *own, int number, int *slot)
{
    const int lag = own->ends_done;
    if (number < own->begin + lag) {
        *slot = number < own->begin ? number - own->begin + 2 * lag : number - own->begin;
        return number < own->begin ? own->before : &w->ends;
    }
    *slot = number < own->end ? number - own->end + 2 * lag : number - own->end;
    return number >= own->end ? own->after : number >= own->end - lag ? &w->ends : NULL;
}

static void sweep(const dyad_job *job, workspace *w, const part *own)
{
    const dyad_grid *grid = &job->setup->grid;
    const int lag = lag_of(grid), capacity = window_tiles(grid);
    const int first = own->begin - (own->before ? lag : 0), end = own->end + (own->after ? lag : 0);
    int origin = own->begin - lag; /* the tile at the start of the window */
    if (!own->before)
        clear_places(tile_of(w->window, lag), -grid->reach, 0);

    for (int number = first; number < own->end + lag; number++) {
        if (number - origin == capacity) {
            const int keep_from = number - lag;
            copy_places(tile_of(w->window, lag), tile_of(w->window, keep_from - origin),
                        -grid->reach, lag * TILE);
            origin = keep_from - lag;
        }
        const reacted place = tile_of(w->window, number - origin);
        int slot = 0;
        const reacted *done = number < end ? find_done(w, own, number, &slot) : NULL;
        if (done)
            copy_places(place, tile_of(*done, slot), 0, TILE);
        else if (number < end)
            react_tile(job, w, number, place);

        /* The cell's last vector reads up to `reach` places past its end. */
        const int past = round_up(grid->count, LANE_GROUP) - number * TILE;
        if (past < TILE)
            clear_places(place, within_tile(past), within_tile(past + grid->reach));
        if (number - lag >= own->begin)
            diffuse_tile(job, w, number - lag, tile_of(place, -lag));
    }
}

static int mean_count(const dyad_job *job)
{
    return job->watched ? MEAN_COUNT : FEEDBACK_COUNT;
}

static void add_sums(const dyad_job *job, const workspace *w, const part *own, double *totals)
{
    const int count = mean_count(job);
    for (int number = own->begin; number < own->end; number++)
        for (int i = 0; i < count; i++)
            totals[i] += w->sums[number].sum[i];
}

static void advance(const dyad_job *job, void *memory, double *means)
{
    workspace *w = memory;
    const part whole = {.end = tile_count(&job->setup->grid)};
    double totals[MEAN_COUNT] = {0};
    turn_to(job, w);
    sweep(job, w, &whole);
    add_sums(job, w, &whole, totals);
    take_means(job->setup, job->drive, totals, mean_count(job), means);
}

/* The two ends of a part may not overlap. */
static int sharing_threads(const dyad_grid *grid)
{
    const int parts = tile_count(grid) / (2 * lag_of(grid));
    return parts > 1 ? parts : 1;
}

static part part_of(const dyad_grid *grid, void *const *workspaces, int rank, int parts)
{
    const team_range range =
        team_share(&(team_member){.rank = rank, .size = parts}, tile_count(grid));
    return (part){.begin = (int)range.begin,
                  .end = (int)range.end,
                  .ends_done = parts > 1 ? lag_of(grid) : 0,
                  .before = rank > 0 ? &((const workspace *)workspaces[rank - 1])->ends : NULL,
                  .after =
                      rank + 1 < parts ? &((const workspace *)workspaces[rank + 1])->ends : NULL};
}

static void advance_together(const dyad_job *job, const team_member *self, void *const *workspaces,
                             double *means)
{
    const dyad_grid *grid = &job->setup->grid;
    const int most = sharing_threads(grid), parts = self->size < most ? self->size : most;
    workspace *w = workspaces[self->rank];
    const part own = self->rank < parts ? part_of(grid, workspaces, self->rank, parts) : (part){0};

    turn_to(job, w);
    for (int slot = 0; slot < own.ends_done; slot++) {
        react_tile(job, w, own.begin + slot, tile_of(w->ends, slot));
        react_tile(job, w, own.end - own.ends_done + slot, tile_of(w->ends, own.ends_done + slot));
    }
    team_barrier(self);
    profile_resume(job->profile);
    if (self->rank < parts)
        sweep(job, w, &own);
    team_barrier(self);
    profile_resume(job->profile);

    double totals[MEAN_COUNT] = {0};
    for (int rank = 0; self->rank == 0 && rank < parts; rank++) {
        const part other = part_of(grid, workspaces, rank, parts);
        add_sums(job, workspaces[rank], &other, totals);
    }
    take_means(job->setup, job->drive, totals, mean_count(job), means);
}

#define TUNED_KERNEL                                                                               \
    {                                                                                              \
        cell_bytes, workspace_bytes, prepare_workspace, put, get, advance, advance_together,       \
            sharing_threads                                                                        \
    }

#endif
