#include "grid/tensor.h"

#include <math.h>

diffusion_tensor diffusion_tensor_of(double along, double across, const double fibres[3])
{
    const double largest = fmax(fabs(fibres[0]), fmax(fabs(fibres[1]), fabs(fibres[2])));
    const double f[3] = {fibres[0] / largest, fibres[1] / largest, fibres[2] / largest};
    const double squared = f[0] * f[0] + f[1] * f[1] + f[2] * f[2];
    diffusion_tensor D;
    for (int axis = 0; axis < 3; axis++) {
        const double share = f[axis] * f[axis] / squared;
        D.diagonal[axis] = share * along + (1 - share) * across;
        for (int other = axis + 1; other < 3; other++)
            D.cross[tensor_plane(axis, other)] = (along - across) * f[axis] * f[other] / squared;
    }
    return D;
}
