#include "grid/coupling.h"

#include <math.h>

#include "base/bounds.h"
#include "base/pages.h"

static partition part_of(const coupling_request *request)
{
    return request->part ? *request->part : partition_whole(request->nodes->count);
}

static diffusion_tensor first_tensor(const coupling_request *request)
{
    return request->tensors.at(request->tensors.context, part_of(request).own.begin);
}

static bool needs_web(const coupling_request *request)
{
    const diffusion_tensor D = first_tensor(request);
    return !request->is_uniform || diffusion_is_oblique(&request->nodes->grid, &D);
}

double coupling_opening_bytes(const coupling_request *request)
{
    return request->is_uniform
               ? 0
               : web_bytes_at_most(&request->nodes->grid, part_of(request).own, request->is_double);
}

static double squared_spacing_mm2(const coupling *self)
{
    return self->request.nodes->grid.spacing_mm * self->request.nodes->grid.spacing_mm;
}

static myo_status build_web(coupling *self, const body *nodes, partition part, tensor_field tensors,
                            myo_error *error)
{
    const web_request wanted = {nodes, &part, tensors, self->request.is_double,
                                self->request.threads};
    return web_build(&wanted, &self->web, error);
}

static myo_status build_own_web(coupling *self, myo_error *error)
{
    const coupling_request *request = &self->request;
    return build_web(self, request->nodes, part_of(request), request->tensors, error);
}

static diffusion_tensor the_one_tensor(const void *request, int64_t node)
{
    (void)node;
    return first_tensor(request);
}

/* A small box has every kind of node that a large one has. So the web of a uniform box can wait for
 * the start, and a study of any size can be checked. */
static myo_status foresee_web(coupling *self, myo_error *error)
{
    enum { KINDS_OF_PLACE = 5 }; /* on a wall, beside one, and inside */
    const body *nodes = self->request.nodes;
    grid small = nodes->grid;
    for (int axis = 0; axis < 3; axis++)
        small.size[axis] = lesser(small.size[axis], KINDS_OF_PLACE);
    const body sample = body_of_box(small);
    TRY(build_web(self, &sample, partition_whole(sample.count),
                  (tensor_field){the_one_tensor, &self->request}, error));
    const web found = self->web;
    web_free(&self->web);
    const int64_t row = grid_stride(&nodes->grid, 1);
    self->web = (web){self->own,
                      found.directions,
                      found.is_double,
                      found.is_packed,
                      .reach = row + (small.size[2] > 1 ? grid_stride(&nodes->grid, 2) : 1),
                      .fastest_decay_mm2_per_ms = found.fastest_decay_mm2_per_ms};
    return MYO_OK;
}

static void set_reach(coupling *self, int64_t reach)
{
    const partition part = part_of(&self->request);
    self->reach = reach;
    self->held = (team_range){lesser(part.held.begin, greater(part.own.begin - reach, 0)),
                              greater(part.held.end, lesser(part.own.end + reach, part.count))};
}

myo_status coupling_open(coupling *self, const coupling_request *request, myo_error *error)
{
    static const web_kernels *const mixed[ISA_COUNT] = {ISA_TABLE(web_kernels_mixed)};
    static const web_kernels *const doubled[ISA_COUNT] = {ISA_TABLE(web_kernels_double)};
    const grid *box = &request->nodes->grid;
    const diffusion_tensor D = first_tensor(request);
    const double usual_ms = request->is_uniform ? diffusion_longest_step_ms(box, &D) : 0;
    const team_range own = part_of(request).own;
    *self = (coupling){*request, own, own, usual_ms, usual_ms};
    if (!needs_web(request)) {
        diffusion_stencil_make(&self->stencil, box, &D, 0, request->isa);
        set_reach(self, self->stencil.reach);
        return MYO_OK;
    }
    TRY(request->is_uniform ? foresee_web(self, error) : build_own_web(self, error));
    self->kernels = (request->is_double ? doubled : mixed)[request->isa];
    set_reach(self, self->web.reach);
    const double decay_mm2_per_ms = self->web.fastest_decay_mm2_per_ms;
    self->longest_step_ms =
        decay_mm2_per_ms > 0 ? 2 * squared_spacing_mm2(self) / decay_mm2_per_ms : INFINITY;
    return MYO_OK;
}

/* A margin, or a field. They are whole pages and a bit, so that the fields lie at different places
 * within a page; loads from one would otherwise wait for stores to the other. */
static size_t room_for(int64_t count, size_t value_bytes)
{
    enum { PAGE = 4096, SHIFT = 7 * CACHE_LINE };
    return PAGE * (size_t)groups_of(count * (int64_t)value_bytes, PAGE) + SHIFT;
}

static size_t margin_bytes(const coupling *self)
{
    return room_for(self->kernels ? self->reach + WEB_MARGIN : DIFFUSION_MARGIN, sizeof(double));
}

static size_t field_bytes(const coupling *self, size_t value_bytes)
{
    return room_for(self->request.nodes->count, value_bytes) + 2 * margin_bytes(self);
}

static size_t all_field_bytes(const coupling *self)
{
    return field_bytes(self, sizeof(double)) +
           (self->kernels ? 2 * field_bytes(self, web_real_bytes(&self->web))
                          : field_bytes(self, sizeof(double)));
}

double coupling_field_node_bytes(const coupling *self)
{
    return (double)all_field_bytes(self) / (double)self->request.nodes->count;
}

double coupling_web_node_bytes(const coupling *self)
{
    return self->kernels ? web_bytes(&self->web) / (double)range_length(self->own) : 0;
}

double coupling_bytes(const coupling *self)
{
    return coupling_field_node_bytes(self) * (double)range_length(self->held) +
           coupling_web_node_bytes(self) * (double)range_length(self->own);
}

static bool hold_field(const coupling *self, void *field, size_t value_bytes)
{
    const size_t start = (size_t)((const char *)field - (char *)self->memory);
    const size_t begin = start + value_bytes * (size_t)self->held.begin - margin_bytes(self);
    const size_t end = start + value_bytes * (size_t)self->held.end + margin_bytes(self);
    if (!partial_hold(self->memory, begin, end))
        return false;
    partition_spread_out(self->own, field, value_bytes, self->request.threads);
    return true;
}

static bool allocate_fields(coupling *self)
{
    const size_t bytes = all_field_bytes(self), copy_bytes = web_real_bytes(&self->web);
    self->memory = partial_allocate(bytes, 0, part_of(&self->request).ranks ? 0 : bytes);
    if (!self->memory)
        return false;
    char *first = (char *)self->memory + margin_bytes(self);
    char *second = first + field_bytes(self, sizeof(double));
    self->V[0] = (double *)first;
    self->V[1] = (double *)(self->kernels ? first : second);
    bool holds = true;
    for (size_t i = 0; i < 2; i++) {
        self->copies[i] = self->kernels ? second + i * field_bytes(self, copy_bytes) : NULL;
        holds &= hold_field(self, self->V[i], sizeof(double)) &&
                 (!self->kernels || hold_field(self, self->copies[i], copy_bytes));
    }
    return holds;
}

myo_status coupling_start(coupling *self, double step_ms, myo_error *error)
{
    self->step_ms = step_ms;
    if (self->kernels && self->request.is_uniform)
        TRY(build_own_web(self, error));
    if (!allocate_fields(self))
        return FAIL_NO_MEMORY(error);
    if (self->kernels)
        return MYO_OK;
    const diffusion_tensor D = first_tensor(&self->request);
    diffusion_stencil_make(&self->stencil, &self->request.nodes->grid, &D, step_ms,
                           self->request.isa);
    return MYO_OK;
}

void coupling_close(coupling *self)
{
    web_free(&self->web);
    partial_free(self->memory);
}

bool coupling_sweep(const coupling *self, int64_t turn, int64_t begin, int64_t end)
{
    const int from = (int)(turn & 1), to = !from;
    if (!self->kernels)
        return diffusion_sweep(&self->stencil, self->V[from], self->V[to] + begin, begin, end);
    self->kernels->sweep(&self->web, self->step_ms / squared_spacing_mm2(self), self->copies[from],
                         self->copies[to], self->V[0], begin, end);
    return true;
}

void coupling_rates(const coupling *self, int64_t turn, int64_t begin, int64_t end, double *rates)
{
    if (self->kernels) {
        self->kernels->rates(&self->web, 1 / squared_spacing_mm2(self), self->copies[turn & 1],
                             begin, end, rates);
        return;
    }
    const double *V = self->V[turn & 1];
    (void)diffusion_sweep(&self->stencil, V, rates, begin, end);
    const double per_ms = 1 / self->step_ms;
    for (int64_t i = begin; i < end; i++)
        rates[i - begin] = (rates[i - begin] - V[i]) * per_ms;
}
