/* Luo and Rudy (1991), as in models/luo-rudy-1991.mmt. Units are mV, ms, mM and A/F. The compiler
 * folds the logarithms and roots of constants. */
#include "plain_cells.h"

typedef struct {
    double m, h, j, d, f, X, Cai;
} cell_state;

static const cell_state first = {0.00187018, 0.9804713,  0.98767124, 0.00316354,
                                 0.99427859, 0.16647703, 0.0002};

static const double Nao = 140, Nai = 18, Ko = 5.4, Ki = 145, PR_NaK = 0.01833;
static const double RT_F = 8314 * 310 / 96484.6;

/* x / (exp(x) - 1), with its limit where that is 0/0. */
static double bernoulli(double x)
{
    return fabs(x) < 1e-7 ? 1 : x / (exp(x) - 1);
}

static void advance_sodium_gates(cell_state *y, double V, double dt)
{
    y->m = gate_by_rates(y->m, 3.2 * bernoulli(-0.1 * (V + 47.13)), 0.08 * exp(-V / 11), dt);
    if (V < -40) {
        const double alpha_h = 0.135 * exp(-(V + 80) / 6.8);
        const double beta_h = 3.56 * exp(0.079 * V) + 3.1e5 * exp(0.35 * V);
        const double alpha_j = (-1.2714e5 * exp(0.2444 * V) - 3.474e-5 * exp(-0.04391 * V)) *
                               (V + 37.78) / (1 + exp(0.311 * (V + 79.23)));
        const double beta_j = 0.1212 * exp(-0.01052 * V) / (1 + exp(-0.1378 * (V + 40.14)));
        y->h = gate_by_rates(y->h, alpha_h, beta_h, dt);
        y->j = gate_by_rates(y->j, alpha_j, beta_j, dt);
    } else {
        y->h *= exp(-dt / (0.13 * (1 + exp(-(V + 10.66) / 11.1))));
        y->j *= exp(-dt * 0.3 * exp(-2.535e-7 * V) / (1 + exp(-0.1 * (V + 32))));
    }
}

static void advance_slow_gates(cell_state *y, double V, double dt)
{
    const double alpha_d = 0.095 * exp(-0.01 * (V - 5)) / (1 + exp(-0.072 * (V - 5)));
    const double beta_d = 0.07 * exp(-0.017 * (V + 44)) / (1 + exp(0.05 * (V + 44)));
    const double alpha_f = 0.012 * exp(-0.008 * (V + 28)) / (1 + exp(0.15 * (V + 28)));
    const double beta_f = 0.0065 * exp(-0.02 * (V + 30)) / (1 + exp(-0.2 * (V + 30)));
    const double alpha_X = 0.0005 * exp(0.083 * (V + 50)) / (1 + exp(0.057 * (V + 50)));
    const double beta_X = 0.0013 * exp(-0.06 * (V + 20)) / (1 + exp(-0.04 * (V + 20)));
    y->d = gate_by_rates(y->d, alpha_d, beta_d, dt);
    y->f = gate_by_rates(y->f, alpha_f, beta_f, dt);
    y->X = gate_by_rates(y->X, alpha_X, beta_X, dt);
}

static double inward_rectifier(double drive)
{
    const double alpha = 1.02 / (1 + exp(0.2385 * (drive - 59.215)));
    const double beta =
        (0.49124 * exp(0.08032 * (drive + 5.476)) + exp(0.06175 * (drive - 594.31))) /
        (1 + exp(-0.5143 * (drive + 4.753)));
    return 0.6047 * sqrt(Ko / 5.4) * alpha / (alpha + beta) * drive;
}

static double step(void *state, double V, double stimulus, double dt)
{
    cell_state *y = state;
    const double E_Na = RT_F * log(Nao / Nai), E_K1 = RT_F * log(Ko / Ki);
    const double E_K = RT_F * log((Ko + PR_NaK * Nao) / (Ki + PR_NaK * Nai));
    const double E_si = 7.7 - 13.0287 * log(y->Cai);
    const double Xi =
        V > -100 ? 2.837 * 0.04 / (bernoulli(0.04 * (V + 77)) * exp(0.04 * (V + 35))) : 1;

    const double INa = 23 * y->m * y->m * y->m * y->h * y->j * (V - E_Na);
    const double Isi = 0.09 * y->d * y->f * (V - E_si);
    const double IK = 0.282 * sqrt(Ko / 5.4) * y->X * Xi * (V - E_K);
    const double IK1 = inward_rectifier(V - E_K1);
    const double IKp = 0.0183 * (V - E_K1) / (1 + exp((7.488 - V) / 5.98));
    const double Ib = 0.03921 * (V + 59.87);

    advance_sodium_gates(y, V, dt);
    advance_slow_gates(y, V, dt);
    y->Cai += dt * (-1e-4 * Isi + 0.07 * (1e-4 - y->Cai));
    return V + dt * (stimulus - (INa + Isi + IK + IK1 + IKp + Ib));
}

const plain_cell plain_luo_rudy = {-83.853, &first, sizeof first, step};
