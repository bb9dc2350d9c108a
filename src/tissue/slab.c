/* Putting a slab on a device, and bringing it back. */
#include "tissue/slab.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "lane/lane.h"

/* A kind may have spare cells, beyond its nodes. */
static double cell_node_bytes(const tissue_plan *plan)
{
    const double nodes = (double)partition_own_count(&plan->tissue.part);
    double most = 2 * sizeof(double), all = 0;
    for (const cell_kind *kind = plan->kinds; kind < plan->kinds + plan->kind_count; kind++)
        if (!kind->model->is_resolved) {
            const double bytes = kind->model->courier->cell_bytes(kind->cells);
            most = fmax(most, bytes);
            all += bytes * (double)kind->roster.cell_count / nodes;
        }
    return fmax(most, all);
}

static double lead_node_bytes(const tissue_plan *plan)
{
    return plan->ecg ? (double)sizeof(lead_block) / LEAD_BLOCK_NODES + 3 * ecg_node_bytes(plan->ecg)
                     : 0;
}

double slab_node_bytes(const tissue_plan *plan)
{
    const coupling *links = &plan->coupling;
    const double field_bytes =
        2 * sizeof(double) +
        (links->kernels ? 2.0 * (double)coupling_value_bytes(links) + 1 : sizeof(double));
    return field_bytes + coupling_web_node_bytes(links) + activation_map_bytes(1) +
           cell_node_bytes(plan) + lead_node_bytes(plan);
}

double slab_widest_node_bytes(const tissue_plan *plan)
{
    return fmax(fmax(cell_node_bytes(plan), lead_node_bytes(plan)),
                coupling_web_node_bytes(&plan->coupling));
}

static team_range inner_of(const tissue_plan *plan, team_range nodes)
{
    const int64_t grain = plan_grain(plan), origin = plan->kinds->roster.origin,
                  reach = plan->coupling.reach;
    team_range inner = nodes;
    if (nodes.begin > 0)
        inner.begin =
            lesser(origin + groups_of(nodes.begin + reach - origin, grain) * grain, nodes.end);
    if (nodes.end < plan->tissue.body.count)
        inner.end = greater(origin + (nodes.end - reach - origin) / grain * grain, inner.begin);
    return inner;
}

static int64_t margin_of(const coupling *links)
{
    return links->reach + WEB_MARGIN;
}

static slab_stencil stencil_of(const coupling *links, team_range nodes)
{
    const grid *box = &links->request.nodes->grid;
    const double squared_mm2 = box->spacing_mm * box->spacing_mm;
    const int64_t origin = (nodes.begin - margin_of(links)) & -(int64_t)LANE_GROUP;
    slab_stencil made = {origin, (int32_t)(nodes.begin - origin)};
    if (links->kernels) {
        made.sweep_factor = links->step_ms / squared_mm2;
        made.rate_factor = 1 / squared_mm2;
        return made;
    }
    made.axes = grid_count(box) == 1 ? 0 : box->size[2] == 1 ? 2 : 3;
    made.mirrors_at_walls = box->walls == WALLS_AT_NODES;
    made.rate_factor = 1 / links->step_ms;
    for (int axis = 0; axis < 3; axis++) {
        made.size[axis] = (int32_t)box->size[axis];
        made.first_at[axis] = (int32_t)grid_node_at(box, nodes.begin).at[axis];
        made.weight[axis] = links->stencil.weight[axis];
    }
    return made;
}

static myo_status allocate_field(const slab *self, size_t value_bytes, device_buffer **out,
                                 myo_error *error)
{
    const size_t bytes =
        value_bytes *
        (size_t)slab_place(self, self->nodes.end + margin_of(&self->run->plan.coupling));
    TRY(device_allocate(self->device, bytes, out, error));
    device_zero(self->device, DEVICE_MAIN, *out, 0, bytes);
    return MYO_OK;
}

static void upload_nodes(const slab *self, device_buffer *to, const void *array, size_t size,
                         team_range nodes)
{
    if (nodes.begin < nodes.end)
        device_upload(self->device, DEVICE_MAIN, to, size * (size_t)slab_place(self, nodes.begin),
                      (const char *)array + size * (size_t)nodes.begin,
                      size * (size_t)range_length(nodes));
    (void)device_wait(self->device, DEVICE_MAIN, NULL);
}

static void download_nodes(const slab *self, void *array, const device_buffer *from, size_t size,
                           team_range nodes)
{
    if (nodes.begin < nodes.end)
        device_download(self->device, DEVICE_MAIN, (char *)array + size * (size_t)nodes.begin, from,
                        size * (size_t)slab_place(self, nodes.begin),
                        size * (size_t)range_length(nodes));
}

static myo_status open_fields(slab *self, myo_error *error)
{
    const coupling *links = &self->run->plan.coupling;
    const size_t size = coupling_value_bytes(links);
    const int32_t no_fault[FAULT_WORDS] = {INT32_MAX, INT32_MAX};
    for (int i = 0; i < 2; i++)
        TRY(allocate_field(self, size, links->kernels ? &self->copies[i] : &self->V[i], error));
    if (links->kernels) {
        TRY(allocate_field(self, sizeof(double), &self->V[0], error));
        self->V[1] = self->V[0];
    }
    TRY(allocate_field(self, sizeof(double), &self->stimulus, error));
    TRY(device_allocate_copy(self->device, no_fault, sizeof no_fault, &self->fault, error));
    const size_t staged_bytes = 4 * size * (size_t)links->reach;
    TRY(device_allocate_host(self->device, staged_bytes + sizeof no_fault, &self->staging, error));
    self->fault_words = (int32_t *)((char *)self->staging + staged_bytes);
    slab_send_voltages(self);
    slab_send_stimulus(self);
    return MYO_OK;
}

static myo_status open_web(slab *self, myo_error *error)
{
    const web *links = &self->run->plan.coupling.web;
    const team_range nodes = self->nodes,
                     groups = {nodes.begin / LANE_GROUP, groups_of(nodes.end, LANE_GROUP)};
    const size_t size = web_group_bytes(links), count = (size_t)range_length(groups);
    const web_strand *first = web_strand_of(links, nodes.begin),
                     *end = web_strand_of(links, nodes.end - 1) + 2;
    TRY(device_allocate_copy(self->device,
                             (const char *)links->groups + size * (size_t)groups.begin,
                             size * count, &self->groups, error));
    TRY(device_allocate_copy(self->device, first, sizeof *first * (size_t)(end - first),
                             &self->strands, error));
    int32_t *strands = calloc(count, sizeof *strands);
    if (!strands)
        return FAIL_NO_MEMORY(error);
    for (int64_t i = 1; i < range_length(groups); i++)
        strands[i] = (int32_t)(web_strand_of(links, (groups.begin + i) * LANE_GROUP) - first);
    const myo_status status = device_allocate_copy(self->device, strands, sizeof *strands * count,
                                                   &self->group_strands, error);
    free(strands);
    return status;
}

typedef struct {
    char *values;
    size_t bytes;
} map_array;

/* In the order of the kernel's parameters. */
static map_array map_array_of(const slab *self, int index)
{
    const activation_map *map = &self->run->map;
    const map_array all[SLAB_MAP_ARRAYS] = {
        {(char *)map->previous_mV, sizeof(double)}, {(char *)map->activation_ms, sizeof(double)},
        {(char *)map->latest_ms, sizeof(double)},   {(char *)map->APD_ms, sizeof(float)},
        {(char *)map->activations, sizeof(float)},  {(char *)map->is_active, sizeof(bool)}};
    return (map_array){all[index].values + all[index].bytes * (size_t)self->nodes.begin,
                       all[index].bytes * (size_t)range_length(self->nodes)};
}

/* Of each cell's node; -1 for a spare cell. */
static void find_places(const slab *self, const roster *list, team_range range, int64_t *places)
{
    for (int64_t i = 0; i < range_length(range); i++)
        places[i] = -1;
    const team_range spans = roster_spans_at(list, self->nodes);
    for (const roster_span *span = list->spans + spans.begin; span < list->spans + spans.end;
         span++)
        for (int64_t i = 0; i < span->length; i++)
            places[span->cell + i - range.begin] = slab_place(self, span->node + i);
}

static myo_status send_cells(const slab *self, const cell_kind *kind, slab_kind *own,
                             myo_error *error)
{
    const size_t count = (size_t)range_length(own->cells);
    int32_t *places = own->places ? calloc(count, sizeof *places) : NULL;
    int64_t *watched = calloc((size_t)range_length(self->probes) + 1, sizeof *watched);
    lot_request request = {
        {kind->cells, self->device, own->cells}, places, self->stencil.first, watched};
    for (size_t i = 0; places && i < count; i++)
        places[i] = (int32_t)own->places[i];
    for (int64_t i = self->probes.begin; watched && i < self->probes.end; i++)
        if (self->run->probe_order[i].probe->kind == kind)
            watched[request.watched_count++] = self->run->probe_order[i].probe->cell;
    const myo_status status = watched && (places || !own->places)
                                  ? kind->model->courier->send(&request, &own->lot, error)
                                  : FAIL_NO_MEMORY(error);
    free(places);
    free(watched);
    free(own->places);
    own->places = NULL;
    return status;
}

static myo_status open_kind(const slab *self, const cell_kind *kind, slab_kind *own,
                            myo_error *error)
{
    own->cells = roster_cells_at(&kind->roster, self->nodes);
    const int64_t count = range_length(own->cells);
    if (count == 0)
        return MYO_OK;
    if (kind->roster.spans) {
        if (!(own->places = calloc((size_t)count, sizeof *own->places)))
            return FAIL_NO_MEMORY(error);
        find_places(self, &kind->roster, own->cells, own->places);
    }
    return kind->model->is_resolved ? tap_open(&own->voltages, self->device, own->places,
                                               (int32_t)count, sizeof(double), 1, error)
                                    : send_cells(self, kind, own, error);
}

static myo_status open_probes(slab *self, myo_error *error)
{
    self->probes = (team_range){stage_first_probe_from(self->run, self->nodes.begin),
                                stage_first_probe_from(self->run, self->nodes.end)};
    const int32_t count = (int32_t)range_length(self->probes);
    int64_t *places = calloc((size_t)count + 1, sizeof *places);
    if (!places)
        return FAIL_NO_MEMORY(error);
    for (int32_t i = 0; i < count; i++)
        places[i] = slab_place(self, self->run->probe_order[self->probes.begin + i].node);
    const myo_status status = tap_open(&self->probe_voltages, self->device, places, count,
                                       sizeof(double), SLAB_MOST_STEPS, error);
    free(places);
    return status;
}

static myo_status find_kernels(slab *self, device_program **program, myo_error *error)
{
    const coupling *links = &self->run->plan.coupling;
    char source[160];
    portable_snprintf(
        source, sizeof source,
        "%s#define WEB_DIRECTIONS %d\n#define WEB_IS_PACKED %d\n#include \"tissue/slab.cl\"\n",
        coupling_value_bytes(links) == sizeof(double) ? "#define REAL_IS_DOUBLE\n" : "",
        links->kernels ? links->web.directions : 0, links->web.is_packed);
    TRY(device_compile(self->device, "tissue", source, program, error));
    TRY(device_find_kernel(*program, "diffuse", DEVICE_DIFFUSION, &self->diffuse, error));
    return device_find_kernel(*program, "settle", DEVICE_REACTION, &self->settle, error);
}

myo_status slab_open(slab *self, tissue_state *run, device *on, team_range nodes, myo_error *error)
{
    const tissue_plan *plan = &run->plan;
    *self = (slab){run, on, nodes, inner_of(plan, nodes), stencil_of(&plan->coupling, nodes)};
    device_program *program;
    TRY(find_kernels(self, &program, error));
    TRY(open_fields(self, error));
    if (plan->coupling.kernels)
        TRY(open_web(self, error));
    for (int i = 0; i < SLAB_MAP_ARRAYS; i++)
        TRY(device_allocate_copy(on, map_array_of(self, i).values, map_array_of(self, i).bytes,
                                 &self->map[i], error));
    TRY(open_probes(self, error));
    if (!(self->kinds = calloc((size_t)plan->kind_count, sizeof *self->kinds)))
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < plan->kind_count; i++)
        TRY(open_kind(self, &plan->kinds[i], &self->kinds[i], error));
    return slab_leads_open(self, program, error);
}

void slab_close(slab *self)
{
    for (int i = 0; self->kinds && i < self->run->plan.kind_count; i++) {
        if (self->kinds[i].lot)
            self->run->plan.kinds[i].model->courier->close(self->kinds[i].lot);
        tap_close(&self->kinds[i].voltages);
        free(self->kinds[i].places);
    }
    free(self->kinds);
    slab_leads_close(self);
    tap_close(&self->probe_voltages);
    device_buffer *const buffers[] = {
        self->V[0],         self->V[1] != self->V[0] ? self->V[1] : NULL,
        self->copies[0],    self->copies[1],
        self->stimulus,     self->fault,
        self->groups,       self->strands,
        self->group_strands};
    for (int i = 0; i < COUNT_OF(buffers); i++)
        device_free(self->device, buffers[i]);
    for (int i = 0; i < SLAB_MAP_ARRAYS; i++)
        device_free(self->device, self->map[i]);
    device_free_host(self->device, self->staging);
    *self = (slab){0};
}

void slab_download_field(const slab *self, int64_t turn, team_range nodes)
{
    const coupling *links = &self->run->plan.coupling;
    download_nodes(self, coupling_field(links, turn), slab_field(self, turn),
                   coupling_value_bytes(links), nodes);
}

void slab_fetch_voltages(const slab *self, int64_t step)
{
    const int64_t turn = step * run_sweeps_per_step(self->run);
    download_nodes(self, run_voltages(self->run, turn), self->V[turn & 1], sizeof(double),
                   self->nodes);
    (void)device_wait(self->device, DEVICE_MAIN, NULL);
}

void slab_send_voltages(const slab *self)
{
    const coupling *links = &self->run->plan.coupling;
    const int64_t turn = self->run->head.step * run_sweeps_per_step(self->run);
    upload_nodes(self, self->V[turn & 1], run_voltages(self->run, turn), sizeof(double),
                 self->nodes);
    if (!links->kernels)
        return;
    (void)coupling_take_in(links, turn, self->nodes.begin, self->nodes.end);
    upload_nodes(self, slab_field(self, turn), coupling_field(links, turn),
                 coupling_value_bytes(links), self->nodes);
}

void slab_send_stimulus(const slab *self)
{
    upload_nodes(self, self->stimulus, self->run->stimulus_A_per_F, sizeof(double),
                 range_overlap(self->nodes, self->run->stimulated));
}

void slab_fetch_cells(const slab *self)
{
    for (int i = 0; i < self->run->plan.kind_count; i++)
        if (self->kinds[i].lot)
            self->run->plan.kinds[i].model->courier->fetch(self->kinds[i].lot);
}

void slab_fetch_map(const slab *self)
{
    for (int i = 0; i < SLAB_MAP_ARRAYS; i++)
        device_download(self->device, DEVICE_MAIN, map_array_of(self, i).values, self->map[i], 0,
                        map_array_of(self, i).bytes);
    (void)device_wait(self->device, DEVICE_MAIN, NULL);
}
