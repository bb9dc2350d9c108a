/* The epicardial cell of ten Tusscher and Panfilov (2006), as in models/ten-tusscher-2006.mmt.
 * Units are mV, ms, mM, A/F, nF and nL. */
#include "plain_cells.h"

typedef struct {
    double m, h, j, d, f, f2, fCass, r, s, xr1, xr2, xs, R_bar;
    double Cai, Ca_ss, Ca_sr, Nai, Ki;
} cell_state;

static const cell_state first = {.m = 0.00172,
                                 .h = 0.7444,
                                 .j = 0.7045,
                                 .d = 3.373e-5,
                                 .f = 0.7888,
                                 .f2 = 0.9755,
                                 .fCass = 0.9953,
                                 .r = 2.42e-8,
                                 .s = 0.999998,
                                 .xr1 = 0.00621,
                                 .xr2 = 0.4712,
                                 .xs = 0.0095,
                                 .R_bar = 0.9073,
                                 .Cai = 0.000126,
                                 .Ca_ss = 0.00036,
                                 .Ca_sr = 3.64,
                                 .Nai = 8.604,
                                 .Ki = 136.89};

static const double Nao = 140, Ko = 5.4, Cao = 2, PR_NaK = 0.03;
static const double Cm = 0.185, V_c = 0.016404, V_sr = 0.001094, V_ss = 5.468e-5;
static const double F = 96485.3415, RT_F = 8314.472 * 310 / 96485.3415;

static double square(double x)
{
    return x * x;
}

static double cube(double x)
{
    return x * x * x;
}

static void advance_sodium_gates(cell_state *y, double V, double dt)
{
    const double tau_m = (0.1 / (1 + exp((V + 35) / 5)) + 0.1 / (1 + exp((V - 50) / 200))) /
                         (1 + exp(-(V + 60) / 5));
    y->m = gate_relaxed(y->m, 1 / square(1 + exp(-(V + 56.86) / 9.03)), tau_m, dt);

    double rate_h, rate_j; /* alpha + beta */
    if (V < -40) {
        rate_h = 0.057 * exp(-(V + 80) / 6.8) + 2.7 * exp(0.079 * V) + 3.1e5 * exp(0.3485 * V);
        rate_j = (-25428 * exp(0.2444 * V) - 6.948e-6 * exp(-0.04391 * V)) * (V + 37.78) /
                     (1 + exp(0.311 * (V + 79.23))) +
                 0.02424 * exp(-0.01052 * V) / (1 + exp(-0.1378 * (V + 40.14)));
    } else {
        rate_h = 0.77 / (0.13 * (1 + exp(-(V + 10.66) / 11.1)));
        rate_j = 0.6 * exp(0.057 * V) / (1 + exp(-0.1 * (V + 32)));
    }
    const double available = 1 / square(1 + exp((V + 71.55) / 7.43));
    y->h = gate_relaxed(y->h, available, 1 / rate_h, dt);
    y->j = gate_relaxed(y->j, available, 1 / rate_j, dt);
}

static void advance_calcium_gates(cell_state *y, double V, double dt)
{
    const double tau_d = (1.4 / (1 + exp(-(V + 35) / 13)) + 0.25) * 1.4 / (1 + exp((V + 5) / 5)) +
                         1 / (1 + exp((50 - V) / 20));
    const double below = 1 / (1 + exp((V + 30) / 10));
    const double tau_f =
        1102.5 * exp(-square(V + 27) / 225) + 200 / (1 + exp((13 - V) / 10)) + 180 * below + 20;
    const double tau_f2 =
        562 * exp(-square(V + 27) / 240) + 31 / (1 + exp((25 - V) / 10)) + 80 * below;
    const double unbound = 1 / (1 + square(y->Ca_ss / 0.05));
    y->d = gate_relaxed(y->d, 1 / (1 + exp(-(V + 8) / 7.5)), tau_d, dt);
    y->f = gate_relaxed(y->f, 1 / (1 + exp((V + 20) / 7)), tau_f, dt);
    y->f2 = gate_relaxed(y->f2, 0.67 / (1 + exp((V + 35) / 7)) + 0.33, tau_f2, dt);
    y->fCass = gate_relaxed(y->fCass, 0.6 * unbound + 0.4, 80 * unbound + 2, dt);
}

static void advance_potassium_gates(cell_state *y, double V, double dt)
{
    const double tau_r = 9.5 * exp(-square(V + 40) / 1800) + 0.8;
    const double tau_s = 85 * exp(-square(V + 45) / 320) + 5 / (1 + exp((V - 20) / 5)) + 3;
    const double tau_xr1 = 450 * 6 / ((1 + exp(-(V + 45) / 10)) * (1 + exp((V + 30) / 11.5)));
    const double tau_xr2 = 3 * 1.12 / ((1 + exp(-(V + 60) / 20)) * (1 + exp((V - 60) / 20)));
    const double tau_xs = 1400 / (sqrt(1 + exp((5 - V) / 6)) * (1 + exp((V - 35) / 15))) + 80;
    y->r = gate_relaxed(y->r, 1 / (1 + exp((20 - V) / 6)), tau_r, dt);
    y->s = gate_relaxed(y->s, 1 / (1 + exp((V + 20) / 5)), tau_s, dt);
    y->xr1 = gate_relaxed(y->xr1, 1 / (1 + exp(-(V + 26) / 7)), tau_xr1, dt);
    y->xr2 = gate_relaxed(y->xr2, 1 / (1 + exp((V + 88) / 24)), tau_xr2, dt);
    y->xs = gate_relaxed(y->xs, 1 / (1 + exp(-(V + 5) / 14)), tau_xs, dt);
}

static double L_type(const cell_state *y, double V)
{
    const double z = 2 * (V - 15) / RT_F, exp_z = exp(z);
    const double flux =
        2 * F * (fabs(z) < 1e-7 ? 1 : z / (exp_z - 1)) * (0.25 * y->Ca_ss * exp_z - Cao);
    return 3.98e-5 * y->d * y->f * y->f2 * y->fCass * flux;
}

static double inward_rectifier(double drive)
{
    const double alpha = 0.1 / (1 + exp(0.06 * (drive - 200)));
    const double beta =
        (3 * exp(0.0002 * (drive + 100)) + exp(0.1 * (drive - 10))) / (1 + exp(-0.5 * drive));
    return 5.405 * sqrt(Ko / 5.4) * alpha / (alpha + beta) * drive;
}

static double exchanger(const cell_state *y, double V)
{
    const double entry = exp(0.35 * V / RT_F), removal = exp(-0.65 * V / RT_F);
    const double load = (cube(87.5) + cube(Nao)) * (1.38 + Cao) * (1 + 0.1 * removal);
    return 1000 * (entry * cube(y->Nai) * Cao - removal * cube(Nao) * y->Cai * 2.5) / load;
}

static double pump(const cell_state *y, double V)
{
    const double activity = 1 / (1 + 0.1245 * exp(-0.1 * V / RT_F) + 0.0353 * exp(-V / RT_F));
    return 2.724 * Ko / (Ko + 1) * y->Nai / (y->Nai + 40) * activity;
}

/* The share of a change in calcium that an instant buffer leaves free. */
static double free_share(double Ca, double buffer, double K)
{
    return 1 / (1 + buffer * K / square(Ca + K));
}

/* `outward` is the calcium current from the cytosol. */
static void advance_calcium(cell_state *y, double ICaL, double outward, double dt)
{
    const double Cai = y->Cai, Ca_ss = y->Ca_ss, Ca_sr = y->Ca_sr;
    const double k_casr = 2.5 - 1.5 / (1 + square(1.5 / Ca_sr));
    const double opening = 0.15 / k_casr * square(Ca_ss);
    const double Jrel = 0.102 * y->R_bar * opening / (0.06 + opening) * (Ca_sr - Ca_ss);
    const double Jup = 0.006375 / (1 + square(0.00025 / Cai));
    const double Jleak = 0.00036 * (Ca_sr - Cai), Jxfer = 0.0038 * (Ca_ss - Cai);
    y->R_bar = gate_by_rates(y->R_bar, 0.005, 0.045 * k_casr * Ca_ss, dt);
    y->Cai += dt * free_share(Cai, 0.2, 0.001) *
              (Jxfer + (Jleak - Jup) * (V_sr / V_c) - outward * (Cm / (2 * V_c * F)));
    y->Ca_ss += dt * free_share(Ca_ss, 0.4, 0.00025) *
                (Jrel * V_sr - Jxfer * V_c - ICaL * (Cm / (2 * F))) / V_ss;
    y->Ca_sr += dt * free_share(Ca_sr, 10, 0.3) * (Jup - Jrel - Jleak);
}

static double step(void *state, double V, double stimulus, double dt)
{
    cell_state *y = state;
    const double E_Na = RT_F * log(Nao / y->Nai), E_K = RT_F * log(Ko / y->Ki);
    const double E_Ks = RT_F * log((Ko + PR_NaK * Nao) / (y->Ki + PR_NaK * y->Nai));
    const double E_Ca = 0.5 * RT_F * log(Cao / y->Cai);

    const double INa = 14.838 * cube(y->m) * y->h * y->j * (V - E_Na);
    const double ICaL = L_type(y, V), INaCa = exchanger(y, V), INaK = pump(y, V);
    const double Ito = 0.294 * y->r * y->s * (V - E_K);
    const double IKr = 0.153 * sqrt(Ko / 5.4) * y->xr1 * y->xr2 * (V - E_K);
    const double IKs = 0.392 * square(y->xs) * (V - E_Ks);
    const double IK1 = inward_rectifier(V - E_K);
    const double IpCa = 0.1238 * y->Cai / (y->Cai + 0.0005);
    const double IpK = 0.0146 * (V - E_K) / (1 + exp((25 - V) / 5.98));
    const double INab = 0.00029 * (V - E_Na), ICab = 0.000592 * (V - E_Ca);

    /* What each ion carries. The stimulus is carried by potassium. */
    const double sodium = INa + INab + 3 * INaK + 3 * INaCa;
    const double potassium = IK1 + Ito + IKr + IKs + IpK - 2 * INaK - stimulus;
    const double calcium = ICab + IpCa - 2 * INaCa;

    advance_sodium_gates(y, V, dt);
    advance_calcium_gates(y, V, dt);
    advance_potassium_gates(y, V, dt);
    advance_calcium(y, ICaL, calcium, dt);
    y->Nai -= dt * (Cm / (V_c * F)) * sodium;
    y->Ki -= dt * (Cm / (V_c * F)) * potassium;
    return V - dt * (sodium + potassium + calcium + ICaL);
}

const plain_cell plain_ten_tusscher = {-85.23, &first, sizeof first, step};
