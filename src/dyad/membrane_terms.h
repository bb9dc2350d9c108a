/* The shapes that recur in the membrane's equations. */
#ifndef DYAD_MEMBRANE_TERMS_H
#define DYAD_MEMBRANE_TERMS_H

#include "dyad/membrane.h"
#include "lane/maths.h"

/* exp((V + shift) / slope) */
LANE_INLINE vdouble rise(vdouble V, double shift, double slope)
{
    return v_exp_double((V + shift) * (1 / slope));
}

/* 1 / (1 + exp((V + shift) / slope)) */
LANE_INLINE vdouble sigmoid(vdouble V, double shift, double slope)
{
    return 1.0 / (1.0 + rise(V, shift, slope));
}

/* `first` with a share, and `second` with the rest. */
LANE_INLINE vdouble blend(vdouble share, vdouble first, vdouble second)
{
    return v_fma(share, first - second, second);
}

/* u = V F / (R T) */
LANE_INLINE vdouble reduced_voltage(GPU_GLOBAL const dyad_parameters *p, vdouble V)
{
    return V * (FARADAY / (GAS_CONSTANT * p->T));
}

/* The constant-field driving term is G(z, a, b) = a in - b out. */
typedef struct {
    vdouble in, out;
} constant_field;

LANE_INLINE constant_field constant_field_at(int valence, vdouble u)
{
    const vdouble x = u * (double)valence;
    const vdouble w = v_select(v_ge(x * x, 1e-40), x / v_expm1(x), 1.0);
    return (constant_field){valence * FARADAY * (w + x), valence * FARADAY * w};
}

#endif
