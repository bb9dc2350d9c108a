/* Averages of directions that have no sign, as the tensor of their outer products. */
#ifndef ANATOMY_DIRECTION_SUM_H
#define ANATOMY_DIRECTION_SUM_H

#include "grid/triple.h"

typedef struct {
    triple rows[3];
} direction_sum;

static inline void direction_sum_add(direction_sum *sum, double weight, triple direction)
{
    for (int row = 0; row < 3; row++)
        sum->rows[row] = triple_plus(sum->rows[row], weight * direction.at[row], direction);
}

static inline double direction_sum_trace(const direction_sum *sum)
{
    return sum->rows[0].at[0] + sum->rows[1].at[1] + sum->rows[2].at[2];
}

/* The eigenvector of the largest eigenvalue, with its largest component positive; x for an empty
 * sum. Squaring leaves only that one, and treats a diagonal tensor exactly. */
static inline triple direction_sum_main(direction_sum sum)
{
    if (!(direction_sum_trace(&sum) > 0))
        return triple_axis(0);
    for (int round = 0; round < 24; round++) {
        const double trace = direction_sum_trace(&sum), factor = 1 / (trace * trace);
        const direction_sum old = sum;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j <= i; j++)
                sum.rows[i].at[j] = sum.rows[j].at[i] =
                    factor * triple_dot(old.rows[i], old.rows[j]);
        if (direction_sum_trace(&sum) > 1 - 1e-4)
            break;
    }
    int best = 0;
    for (int row = 1; row < 3; row++)
        if (sum.rows[row].at[row] > sum.rows[best].at[best])
            best = row;
    return triple_unit(sum.rows[best]);
}

/* The eight lattice points around a place, from the lowest, with their trilinear weights. */
typedef struct {
    grid_node low;
    double weights[8];
} lattice_cell;

static inline lattice_cell lattice_cell_around(triple place)
{
    lattice_cell cell;
    double shares[3][2];
    for (int axis = 0; axis < 3; axis++) {
        cell.low.at[axis] = (int64_t)floor(place.at[axis]);
        shares[axis][1] = place.at[axis] - (double)cell.low.at[axis];
        shares[axis][0] = 1 - shares[axis][1];
    }
    for (int i = 0; i < 8; i++)
        cell.weights[i] = shares[0][i & 1] * shares[1][i >> 1 & 1] * shares[2][i >> 2];
    return cell;
}

static inline grid_node lattice_corner(grid_node low, int corner)
{
    return (grid_node){
        {low.at[0] + (corner & 1), low.at[1] + (corner >> 1 & 1), low.at[2] + (corner >> 2)}};
}

#endif
