#include "measure/twelve_leads.h"

#include <math.h>

#include "grid/vector.h"

enum { RA, LA, LL, V1, V2, V3, V4, V5, V6 };

const char *const standard_electrode_names[] = {"RA", "LA", "LL", "V1", "V2",
                                                "V3", "V4", "V5", "V6"};

/* Einthoven's, Goldberger's, and the chest leads against Wilson's terminal. */
const ecg_lead standard_leads[] = {
    {"I", LA, {RA}, 1},          {"II", LL, {RA}, 1},         {"III", LL, {LA}, 1},
    {"aVR", RA, {LA, LL}, 2},    {"aVL", LA, {RA, LL}, 2},    {"aVF", LL, {RA, LA}, 2},
    {"V1", V1, {RA, LA, LL}, 3}, {"V2", V2, {RA, LA, LL}, 3}, {"V3", V3, {RA, LA, LL}, 3},
    {"V4", V4, {RA, LA, LL}, 3}, {"V5", V5, {RA, LA, LL}, 3}, {"V6", V6, {RA, LA, LL}, 3}};

/* From the heart's centre along the chest's axes, in sizes of the heart. The limbs make Einthoven's
 * equilateral triangle; the others follow the wall of a schematic adult chest. */
static const double electrode_places[STANDARD_ELECTRODES][3] = {
    [RA] = {-1.732, 0, 1},    [LA] = {1.732, 0, 1},       [LL] = {0, 0, -2},
    [V1] = {-0.6, -0.9, 0.2}, [V2] = {-0.05, -0.95, 0.2}, [V3] = {0.3, -1, -0.05},
    [V4] = {0.7, -0.9, -0.3}, [V5] = {1.1, -0.55, -0.3},  [V6] = {1.4, 0, -0.3}};

/* In a chest, the apex points left, forwards and down, and the left ventricle lies to the left of
 * the right one and behind it. */
static const double usual_apex[3] = {0.62, -0.5, -0.6}, usual_left[3] = {0.65, 0.76, 0};

/* Of the heart's size to its greatest radius, at least. */
static const double clearance = 1.4;

double ecg_lead_value(const ecg_lead *lead, const double *potentials)
{
    double reference = 0;
    for (int i = 0; i < lead->minus_count; i++)
        reference += potentials[lead->minus[i]];
    return potentials[lead->plus] - reference / lead->minus_count;
}

/* The unit vector along what is left of `vector` across the unit or zero vector `other`. */
static bool direction_across(const double vector[3], const double other[3], double out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = vector[i] - vector_dot(vector, other) * other[i];
    const double length = sqrt(vector_dot(out, out));
    for (int i = 0; length > 0 && i < 3; i++)
        out[i] /= length;
    return length > 1e-6;
}

/* Right-handed, with its first axis along `first` and its second towards `second`. */
static bool make_triad(const double first[3], const double second[3], double triad[3][3])
{
    if (!direction_across(first, (double[3]){0}, triad[0]))
        return false;
    if (!direction_across(second, triad[0], triad[1])) {
        int least = 0;
        for (int i = 1; i < 3; i++)
            least = fabs(triad[0][i]) < fabs(triad[0][least]) ? i : least;
        direction_across((double[3]){least == 0, least == 1, least == 2}, triad[0], triad[1]);
    }
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        triad[2][i] = triad[0][j] * triad[1][k] - triad[0][k] * triad[1][j];
    }
    return true;
}

static double distance_to_node(const grid *box, grid_node node, const double point_mm[3])
{
    double offset[3];
    for (int i = 0; i < 3; i++)
        offset[i] = grid_position_mm(box, node.at[i]) - point_mm[i];
    return sqrt(vector_dot(offset, offset));
}

/* The farthest node is at an end of a run, and in a box at a corner. */
static double radius_about(const body *nodes, const double centre_mm[3])
{
    const grid *box = &nodes->grid;
    double radius = 0;
    if (body_is_box(nodes))
        for (int i = 0; i < 3; i++)
            radius = hypot(radius, fmax(centre_mm[i], grid_length_mm(box, i) - centre_mm[i]));
    for (int64_t i = 0; !body_is_box(nodes) && i < nodes->run_count; i++) {
        body_run run = body_run_at(nodes, i);
        radius = fmax(radius, distance_to_node(box, run.start, centre_mm));
        run.start.at[0] += run.length - 1;
        radius = fmax(radius, distance_to_node(box, run.start, centre_mm));
    }
    return fmax(radius, 2 * box->spacing_mm);
}

chest_frame chest_around(const body *nodes, const double apex_mm[3], const double base_mm[3],
                         const double to_left[3])
{
    /* Seen from the front, a sheet then looks as it does in the report. */
    chest_frame chest = {.axes = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};
    double to_apex[3], in_study[3][3], in_chest[3][3];
    for (int i = 0; i < 3; i++) {
        to_apex[i] = apex_mm[i] - base_mm[i];
        chest.centre_mm[i] = grid_length_mm(&nodes->grid, i) / 2;
    }
    if (make_triad(to_apex, to_left, in_study) && make_triad(usual_apex, usual_left, in_chest))
        for (int i = 0; i < 3; i++) {
            chest.centre_mm[i] = (apex_mm[i] + base_mm[i]) / 2;
            for (int axis = 0; axis < 3; axis++)
                chest.axes[axis][i] = in_chest[0][axis] * in_study[0][i] +
                                      in_chest[1][axis] * in_study[1][i] +
                                      in_chest[2][axis] * in_study[2][i];
        }
    chest.size_mm =
        fmax(sqrt(vector_dot(to_apex, to_apex)), clearance * radius_about(nodes, chest.centre_mm));
    return chest;
}

lead_point chest_electrode(const chest_frame *chest, int electrode)
{
    lead_point point;
    for (int i = 0; i < 3; i++) {
        const double axes[3] = {chest->axes[0][i], chest->axes[1][i], chest->axes[2][i]};
        const double mm =
            chest->centre_mm[i] + chest->size_mm * vector_dot(electrode_places[electrode], axes);
        point.mm[i] = round(1000 * mm) / 1000; /* so that it can be typed into a study */
    }
    return point;
}
