/* The instantaneous calcium buffers, in scalar double precision. */
#ifndef DYAD_BUFFERS_H
#define DYAD_BUFFERS_H

#include "dyad/parameters.h"

/* The calcium that a buffer takes up for each unit that stays free. */
static inline double buffer_capacity(double total, double K, double c)
{
    return total * K / ((K + c) * (K + c));
}

/* These are 1 / B. */
static inline double myoplasm_buffering(const dyad_parameters *p, double c)
{
    return 1 + buffer_capacity(p->trpn, p->K_trpn, c) + buffer_capacity(p->cmdn, p->K_cmdn, c);
}

static inline double submembrane_buffering(const dyad_parameters *p, double c)
{
    return 1 + buffer_capacity(p->bsr, p->K_bsr, c) + buffer_capacity(p->bsl, p->K_bsl, c);
}

#endif
