/* What a population holds, for the files that step it here and on a device. */
#ifndef IONIC_POPULATION_STATE_H
#define IONIC_POPULATION_STATE_H

#include "ionic/adapt.h"
#include "ionic/observer.h"
#include "ionic/population.h"

typedef struct {
    _Alignas(LANE_ALIGNMENT) adapt_room queues;
    stepper_room room;
    runner_room renewal;
} thread_room;

struct population {
    const compiled_model *model;
    population_request request;
    double *initial, initial_mV;
    const program *code;
    kernel *kernel;
    stepper whole;
    adapter adapter;
    observer *observer;

    /* Of the held terms. It runs too seldom to be worth compiling. */
    kernel *renewal_kernel;
    runner renewal;
    int64_t steps_per_renewal;

    void *states;
    size_t fetched_bytes; /* those of a strip, or 0 if all the states fit in a cache */
    thread_room *threads;
};

static inline bool adapts(const population *all)
{
    return all->request.most_substeps > 1;
}

#endif
