/* It is compiled for each instruction set, so that the compiler can use the widest vectors. */
#include "lane/lane.h"
#include "plain_fdtd.h"

/* H on the high walls is normal to them, and stays 0. */
static void sweep_magnetic(const plain_fdtd *box, int64_t plane)
{
    const int64_t side = box->side, y = side + 1, z = y * y;
    const float *restrict ex = box->e[0], *restrict ey = box->e[1], *restrict ez = box->e[2],
                          rate = box->h_rate;
    float *restrict hx = box->h[0], *restrict hy = box->h[1], *restrict hz = box->h[2];
    for (int64_t row = plane * z; row < plane * z + side * y; row += y)
#pragma omp simd
        for (int64_t i = row; i < row + side; i++) {
            hx[i] -= rate * ((ez[i + y] - ez[i]) - (ey[i + z] - ey[i]));
            hy[i] -= rate * ((ex[i + z] - ex[i]) - (ez[i + 1] - ez[i]));
            hz[i] -= rate * ((ey[i + 1] - ey[i]) - (ex[i + y] - ex[i]));
        }
}

static void sweep_electric(const plain_fdtd *box, int64_t plane)
{
    const int64_t side = box->side, y = side + 1, z = y * y;
    const float *restrict hx = box->h[0], *restrict hy = box->h[1], *restrict hz = box->h[2];
    float *restrict ex = box->e[0], *restrict ey = box->e[1], *restrict ez = box->e[2];
    for (int64_t j = 0; j < side; j++) {
        const int64_t row = plane * z + j * y;
        const float of_x = j > 0 && plane > 0 ? box->e_rate : 0, of_y = plane > 0 ? box->e_rate : 0,
                    of_z = j > 0 ? box->e_rate : 0;
#pragma omp simd
        for (int64_t i = row; i < row + side; i++) {
            ex[i] += of_x * ((hz[i] - hz[i - y]) - (hy[i] - hy[i - z]));
            ey[i] += of_y * ((hx[i] - hx[i - z]) - (hz[i] - hz[i - 1]));
            ez[i] += of_z * ((hy[i] - hy[i - 1]) - (hx[i] - hx[i - y]));
        }
        ey[row] = ez[row] = 0;
    }
}

void LANE_NAME(plain_fdtd_advance)(const plain_fdtd *box, int steps)
{
#pragma omp parallel num_threads(box->threads)
    for (int step = 0; step < steps; step++) {
#pragma omp for schedule(static)
        for (int64_t plane = 0; plane < box->side; plane++)
            sweep_magnetic(box, plane);
#pragma omp for schedule(static)
        for (int64_t plane = 0; plane < box->side; plane++)
            sweep_electric(box, plane);
    }
}
