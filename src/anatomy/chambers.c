#include "anatomy/chambers.h"

#include <stdlib.h>
#include <string.h>

#include "anatomy/direction_sum.h"
#include "anatomy/walk.h"
#include "base/bounds.h"

enum { LINES = 13, MAX_CELLS = 500000, MAX_CAVITIES = 64, RAYS = 16, RAYS_TO_ENCLOSE = 13 };

typedef struct {
    chamber_map *map;
    int64_t count, muscle, faces[6]; /* faces: the steps in index to the six neighbours */
    int deep, line_count;            /* a cell that so many lines enclose is inside a cavity */
    bool is_flat[3];
    uint32_t *hits; /* for each cell, the 26 directions in which there is muscle */
    int32_t *queue;
    uint8_t *seeds; /* the kinds before the cavities are filled to their rims */
} search;

static triple line_direction(int line)
{
    const int code = LINES + 1 + line, x = code % 3 - 1, y = code / 3 % 3 - 1, z = code / 9 - 1;
    return (triple){{x, y, z}};
}

grid_node chambers_cell_of(const chamber_map *map, grid_node place)
{
    for (int axis = 0; axis < 3; axis++)
        place.at[axis] = place.at[axis] < 0 ? 0 : place.at[axis] / map->stride + 1;
    return place;
}

chamber_kind chambers_kind_at(const chamber_map *map, grid_node cell)
{
    for (int axis = 0; axis < 3; axis++)
        if (cell.at[axis] < 0 || cell.at[axis] >= map->box.size[axis])
            return CHAMBER_OUTSIDE;
    return map->kinds[grid_index(&map->box, cell)];
}

triple chambers_normal_at(const chamber_map *map, grid_node cell)
{
    triple sum = {{0}};
    for (int z = -2; z <= 2; z++)
        for (int y = -2; y <= 2; y++)
            for (int x = -2; x <= 2; x++) {
                const grid_node near = {{cell.at[0] + x, cell.at[1] + y, cell.at[2] + z}};
                if (x * x + y * y + z * z <= 6 && chambers_kind_at(map, near) == CHAMBER_MUSCLE)
                    sum = triple_minus(sum, (triple){{x, y, z}});
            }
    return triple_unit(sum);
}

static triple centre_of(const chamber_map *map, int64_t cell)
{
    return triple_plus(triple_of_node(&map->box, grid_node_at(&map->box, cell)),
                       -map->box.spacing_mm, (triple){{1, 1, 1}});
}

/* A cell is muscle if half of its voxels are. */
static void mark_muscle(search *work, const body *nodes)
{
    chamber_map *map = work->map;
    FOR_EACH_NODE (walk, nodes)
        work->hits[grid_index(&map->box, chambers_cell_of(map, walk.place))]++;
    int64_t voxels = 1;
    for (int axis = 0; axis < 3; axis++)
        voxels *= lesser(map->stride, nodes->grid.size[axis]);
    for (int64_t cell = 0; cell < work->count; cell++) {
        map->kinds[cell] = 2 * (int64_t)work->hits[cell] >= voxels;
        work->muscle += map->kinds[cell];
        work->hits[cell] = 0;
    }
}

static void count_enclosing_lines(search *work)
{
    chamber_map *map = work->map;
    const int64_t *size = map->box.size;
    const triple strides = {{1, (double)size[0], (double)(size[0] * size[1])}};
    for (int line = 0; line < LINES; line++) {
        const triple direction = line_direction(line);
        if (triple_dot(TRIPLE_OF(work->is_flat),
                       (triple){{fabs(direction.at[0]), fabs(direction.at[1]),
                                 fabs(direction.at[2])}}) == 0)
            work->line_count++;
        /* Each cell learns from the one before it on the line; the empty layer ends the lines. */
        for (int back = 0; back < 2; back++) {
            const int64_t step = (back ? 1 : -1) * (int64_t)triple_dot(direction, strides);
            const uint32_t bit = 1u << (line + LINES * back);
            for (int64_t z = 1; z < size[2] - 1; z++)
                for (int64_t y = 1; y < size[1] - 1; y++)
                    for (int64_t x = 1; x < size[0] - 1; x++) {
                        const int64_t index = x + size[0] * (y + size[1] * z);
                        const int64_t cell = back ? work->count - 1 - index : index;
                        work->hits[cell] |=
                            map->kinds[cell + step] ? bit : work->hits[cell + step] & bit;
                    }
        }
    }
    for (int64_t cell = 0; cell < work->count; cell++)
        if (!map->kinds[cell])
            map->enclosed[cell] =
                (uint8_t)__builtin_popcount(work->hits[cell] & work->hits[cell] >> LINES);
    /* Five is one more than lie in any plane, so no groove has as many. */
    work->deep = work->line_count == LINES ? 5 : 4;
}

/* Marks the cells that are joined to `start` and enclosed by `lines`. They are left in the queue.
 */
static int64_t flood(search *work, int64_t start, int lines, chamber_kind from, chamber_kind to,
                     int64_t *faces)
{
    uint8_t *kinds = work->map->kinds;
    int64_t end = 0;
    kinds[start] = to;
    work->queue[end++] = (int32_t)start;
    *faces = 0;
    for (int64_t next = 0; next < end; next++)
        for (int face = 0; face < 6; face++) {
            const int64_t cell = work->queue[next] + work->faces[face];
            if (work->map->enclosed[cell] < lines) {
                *faces += !work->is_flat[face / 2];
            } else if (kinds[cell] == from) {
                kinds[cell] = to;
                work->queue[end++] = (int32_t)cell;
            }
        }
    return end;
}

/* Marks the cores of the cavities, and tells whether there are two ventricles. */
static bool mark_cores(search *work, int lines)
{
    chamber_map *map = work->map;
    struct {
        int64_t start, cells, faces;
    } cores[MAX_CAVITIES];
    int count = 0, roundest = -1, large = 0;
    int64_t largest = 0, faces;
    for (int64_t cell = 0; cell < work->count; cell++)
        map->kinds[cell] = map->kinds[cell] == CHAMBER_MUSCLE;
    for (int64_t cell = 0; cell < work->count; cell++) {
        if (map->kinds[cell] || map->enclosed[cell] < lines)
            continue;
        const int64_t cells = flood(work, cell, lines, CHAMBER_OUTSIDE, CHAMBER_POCKET, &faces);
        if (cells * 500 < work->muscle || count == MAX_CAVITIES)
            continue;
        cores[count].start = cell, cores[count].cells = cells, cores[count++].faces = faces;
        largest = greater(largest, cells);
    }
    const double power = work->line_count == LINES ? 2. / 3 : 1. / 2;
    double best = 0;
    for (int i = 0; i < count; i++) {
        const double roundness = pow((double)cores[i].cells, power) / (double)cores[i].faces;
        large += cores[i].cells * 20 >= largest;
        if (cores[i].cells * 4 >= largest && roundness > best)
            best = roundness, roundest = i;
    }
    map->has_left = roundest >= 0 && largest * 100 >= work->muscle;
    map->has_right = map->has_left && large > 1;
    for (int i = 0; map->has_left && i < count; i++)
        if (i == roundest || map->has_right)
            (void)flood(work, cores[i].start, lines, CHAMBER_POCKET,
                        i == roundest ? CHAMBER_LEFT : CHAMBER_RIGHT, &faces);
    return map->has_right;
}

static bool meets_muscle(const chamber_map *map, triple from, triple direction)
{
    for (;;) {
        from = triple_plus(from, 1, direction);
        grid_node cell;
        for (int axis = 0; axis < 3; axis++) {
            cell.at[axis] = (int64_t)(from.at[axis] + 0.5);
            if (from.at[axis] < 0 || cell.at[axis] >= map->box.size[axis])
                return false;
        }
        if (map->kinds[grid_index(&map->box, cell)] == CHAMBER_MUSCLE)
            return true;
    }
}

bool chambers_faces_out(const chamber_map *map, grid_node cell)
{
    /* From a little below, so as not to pass just over the opposite rim. */
    const triple normal = chambers_normal_at(map, cell), out = triple_across(normal, map->upward);
    const triple from = triple_plus(triple_plus(TRIPLE_OF(cell.at), 2, out),
                                    map->openings == 1 ? -1.5 : 0, map->upward);
    return !meets_muscle(map, from, out);
}

/* Whether muscle lies nearly all round a cell, in the plane across the long axis. */
static bool is_ringed(const chamber_map *map, int64_t index, const triple *rays)
{
    const grid_node cell = grid_node_at(&map->box, index);
    for (int ray = 0, misses = 0; ray < RAYS; ray++)
        if (!meets_muscle(map, TRIPLE_OF(cell.at), rays[ray]) && ++misses > RAYS - RAYS_TO_ENCLOSE)
            return false;
    return true;
}

/* Grows the cores, all at one pace, until they reach the rim of the base or each other. */
static void fill_to_rims(search *work)
{
    chamber_map *map = work->map;
    const bool has_axis = triple_length(map->upward) > 0;
    const triple first = triple_across(triple_axis(0), map->upward);
    triple rays[RAYS];
    for (int ray = 0; ray < RAYS; ray++)
        rays[ray] = triple_plus(triple_times(cos(2 * M_PI * ray / RAYS), first),
                                sin(2 * M_PI * ray / RAYS), triple_cross(map->upward, first));
    int64_t end = 0;
    for (int64_t cell = 0; cell < work->count; cell++) {
        map->kinds[cell] = work->seeds[cell];
        if (map->kinds[cell] == CHAMBER_LEFT || map->kinds[cell] == CHAMBER_RIGHT)
            work->queue[end++] = (int32_t)cell;
    }
    for (int64_t next = 0; next < end; next++)
        for (int face = 0; face < 6; face++) {
            const int64_t cell = work->queue[next] + work->faces[face];
            const bool is_free =
                map->kinds[cell] == CHAMBER_OUTSIDE || map->kinds[cell] == CHAMBER_POCKET;
            if (!is_free || map->enclosed[cell] == 0 ||
                (map->enclosed[cell] < work->deep && !(has_axis && is_ringed(map, cell, rays))))
                continue;
            map->kinds[cell] = map->kinds[work->queue[next]];
            work->queue[end++] = (int32_t)cell;
        }
}

/* Finds the centres and the openings, and gives the direction in which these face. */
static triple measure_cavities(search *work)
{
    chamber_map *map = work->map;
    triple sums[2] = {0}, opening = {{0}}, area = {{0}};
    double cells[2] = {0}, open_faces = 0;
    direction_sum clear_lines = {0};
    for (int64_t cell = 0; cell < work->count; cell++) {
        const int side = map->kinds[cell] - CHAMBER_LEFT;
        if (side != 0 && side != 1)
            continue;
        const triple centre = centre_of(map, cell);
        sums[side] = triple_plus(sums[side], 1, centre);
        cells[side]++;
        for (int face = 0; side == 0 && face < 6; face++)
            if (map->kinds[cell + work->faces[face]] == CHAMBER_OUTSIDE) {
                const triple normal = triple_times(face % 2 ? 1 : -1, triple_axis(face / 2));
                area = triple_plus(area, 1, normal);
                opening = triple_plus(opening, 1, centre);
                open_faces++;
            }
        for (int line = 0; side == 0 && line < LINES; line++)
            if (!((work->hits[cell] | work->hits[cell] >> LINES) >> line & 1))
                direction_sum_add(&clear_lines, 1, triple_unit(line_direction(line)));
    }
    map->left_centre = triple_times(1 / cells[0], sums[0]);
    map->right_centre = triple_times(1 / fmax(cells[1], 1), sums[1]);
    map->opening_centre = triple_times(1 / fmax(open_faces, 1), opening);
    map->openings = open_faces == 0 ? 0 : triple_length(area) > 0.15 * open_faces ? 1 : 2;
    return map->openings == 2 ? direction_sum_main(clear_lines) : triple_unit(area);
}

static void find_cavities(search *work, triple upward)
{
    chamber_map *map = work->map;
    /* The ventricles may meet above a low septum, and part only where they are more enclosed. */
    int lines = work->deep;
    while (!mark_cores(work, lines) && map->has_left && lines < work->line_count - 3)
        lines++;
    if (!map->has_right && lines > work->deep)
        (void)mark_cores(work, work->deep);
    if (!map->has_left)
        return;
    memcpy(work->seeds, map->kinds, (size_t)work->count);
    fill_to_rims(work);
    const triple facing = measure_cavities(work);
    if (map->openings == 0)
        return;
    const bool is_given = triple_length(upward) > 0;
    map->upward = is_given ? upward : facing;
    for (int round = 0; round < (is_given ? 1 : 2); round++) {
        fill_to_rims(work);
        const triple rim_facing = measure_cavities(work);
        if (!is_given && map->openings > 0)
            map->upward = rim_facing;
    }
}

myo_status chambers_find(const body *nodes, triple upward, chamber_map *out, myo_error *error)
{
    *out = (chamber_map){0};
    do {
        out->stride += 1 + out->stride / 16;
        for (int axis = 0; axis < 3; axis++)
            out->box.size[axis] = groups_of(nodes->grid.size[axis], out->stride) + 2;
    } while (grid_count(&out->box) > MAX_CELLS);
    out->box.spacing_mm = nodes->grid.spacing_mm * (double)out->stride;

    search work = {out, grid_count(&out->box)};
    for (int face = 0; face < 6; face++) {
        work.faces[face] = (face % 2 ? 1 : -1) * grid_stride(&out->box, face / 2);
        work.is_flat[face / 2] = out->box.size[face / 2] == 3;
    }
    const size_t count = (size_t)work.count;
    out->kinds = calloc(count, 1);
    out->enclosed = calloc(count, 1);
    work.seeds = calloc(count, 1);
    work.hits = calloc(count, sizeof *work.hits);
    work.queue = calloc(count, sizeof *work.queue);
    const bool has_memory = out->kinds && out->enclosed && work.seeds && work.hits && work.queue;
    if (has_memory) {
        mark_muscle(&work, nodes);
        count_enclosing_lines(&work);
        find_cavities(&work, upward);
    }
    free(work.seeds);
    free(work.hits);
    free(work.queue);
    return has_memory ? MYO_OK : FAIL_NO_MEMORY(error);
}

void chambers_free(chamber_map *map)
{
    free(map->kinds);
    free(map->enclosed);
    *map = (chamber_map){0};
}
