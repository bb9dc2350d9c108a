/* Takes a range of a batch's cells, a lot, to a device, and advances them there.
 *
 * The batch keeps the room for them, but what it holds is out of date until the lot is fetched. A
 * call that gives no status leaves its failure in the device. */
#ifndef CELLS_COURIER_H
#define CELLS_COURIER_H

#include "cells/cells.h"
#include "cells/field_gpu.h"
#include "device/device.h"

/* The head of every lot. */
typedef struct {
    cells *batch;
    device *device;
    team_range cells;
    double *V_mV, *stimulus_A_per_F; /* of resolved cells, on the host, from the lot's first */
} cell_lot;

enum { LOT_LOG_ROWS = 15 };

typedef struct {
    cell_lot head;

    /* The rest is for ordinary cells, whose range begins on a multiple of the grain. */
    const int32_t *places; /* of each one's node in the slab, or -1; NULL if they are in a row */
    int32_t first_place;   /* of that row */
    const int64_t *watched;
    int watched_count;
} lot_request;

typedef struct {
    field_step now;
    const device_buffer *V_mV, *copy, *stimulus_A_per_F, *fault;
} device_field;

/* For the kernels' FIELD_PARAMETERS. */
#define FIELD_ARGUMENTS(field)                                                                     \
    DEVICE_VALUE((field)->now), DEVICE_BUFFER((field)->V_mV), DEVICE_BUFFER((field)->copy),        \
        DEVICE_BUFFER((field)->stimulus_A_per_F), DEVICE_BUFFER((field)->fault)

struct cell_courier {
    /* What a cell takes on a device. No array has more for each. */
    double (*cell_bytes)(const cells *batch);

    /* The batch is started, and has been told which cells are watched. `*out` needs `close` also
     * after a failure, unless it is NULL. */
    myo_status (*send)(const lot_request *request, cell_lot **out, myo_error *error);

    /* Brings the batch up to date, and waits for that. */
    void (*fetch)(cell_lot *lot);
    void (*close)(cell_lot *lot);

    /* Resolved cells take their voltages from the host, and give them back. `begin` queues some
     * steps, and `end` waits for them. Each cell can then be sampled and looked into. */
    void (*begin)(cell_lot *lot, team_range steps);
    void (*end)(cell_lot *lot);

    /* Ordinary cells act on a slab. This queues a step for some of the lot. */
    void (*advance)(cell_lot *lot, int64_t step, team_range range, const device_field *field);

    /* Their watched ones are written to a row of a log. Once its first rows are downloaded and
     * waited for, `replay` gives the batch those cells as they were. */
    void (*log)(cell_lot *lot, int row);
    void (*download_log)(cell_lot *lot, int rows);
    void (*replay)(cell_lot *lot, int row);
};

#endif
