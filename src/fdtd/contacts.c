/* The entries that sources drive, and that probes read. A plane wave is made on the faces of a
 * region: within it the grid has the total field, and outside only what is scattered (Taflove and
 * Hagness 2005). */
#include <stdlib.h>
#include <string.h>

#include "fdtd/fields.h"
#include "fdtd/signals.h"

/* An edge in a face of that region. */
typedef struct {
    int64_t node[3];
    int normal, axis, side; /* the last is -1 on the low face */
} face_edge;

typedef myo_status edge_visitor(const fdtd_plan *plan, const face_edge *edge, void *context,
                                myo_error *error);

static myo_status visit_faces(const fdtd_plan *plan, edge_visitor *visit, void *context,
                              myo_error *error)
{
    const team_range *nodes = plan->incident.nodes;
    for (int i = 0; plan->incident.V_per_m != 0 && i < 12; i++) {
        const int normal = i / 4, axis = (normal + 1 + i % 2) % 3, third = 3 - normal - axis;
        face_edge edge = {{0}, normal, axis, i % 4 < 2 ? -1 : 1};
        int64_t *node = edge.node;
        node[normal] = edge.side < 0 ? nodes[normal].begin : nodes[normal].end - 1;
        if (node[normal] == 0 || node[normal] == plan->box.size[normal])
            continue;
        for (node[third] = nodes[third].begin; node[third] < nodes[third].end; node[third]++)
            for (node[axis] = nodes[axis].begin; node[axis] < nodes[axis].end - 1; node[axis]++)
                TRY(visit(plan, &edge, context, error));
    }
    return MYO_OK;
}

static myo_status check_edge(const fdtd_plan *plan, const face_edge *edge, void *unused,
                             myo_error *error)
{
    (void)unused;
    const int third = 3 - edge->normal - edge->axis;
    const edge_medium found = edge_medium_of(plan, edge->node, edge->axis);
    const bool is_on_wall = edge->node[third] == 0 || edge->node[third] == plan->box.size[third];
    if (found.permittivity == 1 && found.S_per_m == 0 && (!found.is_metal || is_on_wall))
        return MYO_OK;
    return DOC_FAIL(plan->incident.key, error,
                    "enters through vacuum %lld cells from the walls along %c, but an object is at "
                    "node [%lld, %lld, %lld]; enlarge the box",
                    (long long)(edge->side < 0
                                    ? edge->node[edge->normal]
                                    : plan->box.size[edge->normal] - edge->node[edge->normal]),
                    "xyz"[edge->normal], (long long)edge -> node[0], (long long)edge -> node[1],
                    (long long)edge -> node[2]);
}

myo_status contacts_check_wave(const fdtd_plan *plan, myo_error *error)
{
    return plan->objects.count > 0 ? visit_faces(plan, check_edge, NULL, error) : MYO_OK;
}

typedef struct {
    const yee_fields *fields;
    text list;
} collector;

/* For E, `weight` is that of the curl of H. */
static void add_source(collector *self, const int64_t node[3], int component, double weight,
                       int64_t signal)
{
    if (!range_holds(self->fields->held, node[2]))
        return;
    const yee_contact made = {
        fields_place(self->fields, node, component),
        weight * (component < YEE_H ? fields_gain(self->fields, node, component) : 1),
        (int32_t)signal};
    text_add_bytes(&self->list, &made, sizeof made);
}

static void add_tap(collector *self, const int64_t node[3], int component, int slot)
{
    if (range_holds(self->fields->own, node[2]))
        text_add_bytes(&self->list,
                       &(yee_contact){fields_place(self->fields, node, component), 0, slot, true},
                       sizeof(yee_contact));
}

/* That of the derivative along `along`, in a component of a curl. */
static double curl_sign(int component, int along)
{
    return along == (component + 1) % 3 ? 1 : -1;
}

/* The edge and the H just outside it are each told the other's incident field. */
static myo_status join_edge(const fdtd_plan *plan, const face_edge *edge, void *context,
                            myo_error *error)
{
    (void)error;
    const plane_wave *wave = &plan->incident;
    const int third = 3 - edge->normal - edge->axis,
              magnetic_axis = 3 - wave->axis - wave->electric_axis;
    const int64_t size = plan->box.size[wave->axis], at = edge->node[wave->axis];
    const double outwards = edge->side / plan->box.side_m[edge->normal];
    int64_t outside[3] = {edge->node[0], edge->node[1], edge->node[2]};
    outside[edge->normal] -= edge->side < 0;
    if (third == magnetic_axis)
        add_source(
            context, edge->node, YEE_E + edge->axis,
            outwards * curl_sign(edge->axis, edge->normal) * curl_sign(magnetic_axis, wave->axis) *
                wave->direction,
            plan->source_count + line_length(plan) +
                (wave->direction > 0 ? outside[wave->axis] : size - 1 - outside[wave->axis]));
    if (edge->axis == wave->electric_axis)
        add_source(context, outside, YEE_H + third,
                   -outwards * curl_sign(third, edge->normal) * plan->dt_s / MU_0,
                   plan->source_count + (wave->direction > 0 ? at : size - at));
    return MYO_OK;
}

static void collect(collector *self)
{
    const fdtd_plan *plan = self->fields->plan;
    for (int slot = 0; slot < YEE_COMPONENTS * plan->probe_count; slot++)
        add_tap(self, plan->probes[slot / YEE_COMPONENTS].node, slot % YEE_COMPONENTS, slot);
    for (int i = 0; i < plan->source_count; i++) {
        const edge_source *source = &plan->sources[i];
        const double area_m2 = box_cell_m3(&plan->box) / plan->box.side_m[source->axis];
        int64_t node[3] = {source->node[0], source->node[1], source->node[2]};
        for (int edge = 0; edge < source->edges; edge++, node[source->axis]++) {
            add_source(self, node, YEE_E + source->axis,
                       -1 / (area_m2 * (source->ohms > 0 ? source->ohms : 1)), i);
            add_tap(self, node, YEE_E + source->axis, source->first_slot + edge);
        }
    }
    (void)visit_faces(plan, join_edge, self, NULL);
}

static int by_place(const void *a, const void *b)
{
    const yee_contact *first = a, *second = b;
    if (first->place != second->place)
        return first->place > second->place ? 1 : -1;
    return first->is_tap != second->is_tap ? first->is_tap - second->is_tap
                                           : first->slot - second->slot;
}

myo_status fields_make_contacts(yee_fields *self, myo_error *error)
{
    collector all = {self};
    collect(&all);
    const size_t count = all.list.length / sizeof(yee_contact);
    char *bytes;
    TRY(text_release(&all.list, &bytes, error));
    self->contacts = (void *)bytes;
    if (count > INT32_MAX || !(self->first_contacts = calloc(2 * (size_t)fields_row_count(self) + 1,
                                                             sizeof *self->first_contacts)))
        return FAIL_NO_MEMORY(error);
    qsort(self->contacts, count, sizeof *self->contacts, by_place);
    for (int64_t half = 0; half < 2 * fields_row_count(self); half++) {
        const int64_t row = half / 2, end = yee_place(&self->layout, row % self->layout.rows,
                                                      self->held.begin + row / self->layout.rows,
                                                      half % 2 ? YEE_COMPONENTS : YEE_H);
        while ((size_t)self->contact_count < count &&
               self->contacts[self->contact_count].place < end)
            self->contact_count++;
        self->first_contacts[half + 1] = self->contact_count;
    }
    return MYO_OK;
}
