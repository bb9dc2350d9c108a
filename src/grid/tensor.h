/* Tensors of diffusion. */
#ifndef GRID_TENSOR_H
#define GRID_TENSOR_H

enum { DIFFUSION_PLANES = 3 };

/* In mm^2/ms. */
typedef struct {
    double diagonal[3];
    double cross[DIFFUSION_PLANES]; /* xy, xz, yz */
} diffusion_tensor;

/* across I + (along - across) f f', where f is `fibres` scaled to length 1. */
diffusion_tensor diffusion_tensor_of(double along, double across, const double fibres[3]);

/* The index into `cross` for two different axes. */
static inline int tensor_plane(int a, int b)
{
    return a + b - 1;
}

#endif
