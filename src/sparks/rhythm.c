#include "sparks/rhythm.h"

#include "lane/maths.h"

/* At the limit itself, diffusion would not damp a checkerboard. */
static const double usual_share = 5.0 / 6, longest_share = 0.95;

/* The longest waits that keep the forced release within its tolerance. */
static const double fast_ms = 1.25e-4, slow_ms = 4e-3, store_ms = 5e-4;

enum { LONGEST_DIFFUSION_PERIOD = 16 };

static double diffusion_limit_ms(double D, double voxel_nm)
{
    return voxel_nm * voxel_nm / (6 * D);
}

/* Beyond it, a buffer or the free calcium could turn negative. No cell has more calcium than the
 * SR. */
static double reaction_limit_ms(const spark_parameters *p, bool has_fast, bool has_slow)
{
    const double most_uM = fmax(p->s0, p->c_start);
    double of_buffer = 0, of_calcium = 0;
    for (int i = has_fast ? BUFFER_ATP : BUFFER_CMDN; i <= (has_slow ? BUFFER_TRPN : BUFFER_ATP);
         i++) {
        of_buffer =
            fmax(of_buffer,
                 p->buffers[i].total > 0 ? p->buffers[i].on * most_uM + p->buffers[i].off : 0);
        of_calcium += p->buffers[i].on * p->buffers[i].total;
    }
    const double of_pump =
        p->S * p->a1 / fmax(sqrt(p->a3 * (p->a5 + p->a4 * p->s0 * p->s0 / 100)), p->a5 / most_uM) +
        p->leak / p->gamma;
    return 1 / fmax(of_buffer, of_calcium + (has_slow ? of_pump : 0));
}

myo_status rhythm_choose_step(doc_node *root, double dt_ms, const spark_parameters *p,
                              double voxel_nm, timeline *out, myo_error *error)
{
    double fastest = 0;
    for (int of = 0; of < MOBILE_SPECIES; of++)
        fastest = fmax(fastest, p->D[of]);
    const double of_diffusion = diffusion_limit_ms(fastest, voxel_nm),
                 of_reactions = reaction_limit_ms(p, true, true);
    const double limit_ms = fmin(of_diffusion, of_reactions);
    /* A quarter of a ms is a whole number of the usual steps. */
    const double usual_ms =
        0.25 /
        ceil(0.25 / fmin(usual_share * of_diffusion, fmin(of_reactions / 2, 0.01)) * (1 - 1e-12));
    if (!(usual_ms > 1e-12))
        return DOC_FAIL(doc_find(root, "set"), error,
                        "has rates that need a step below 1e-12 ms; check their units");
    *out = timeline_with_step(dt_ms > 0 ? dt_ms : usual_ms);
    if (fabs(1 / out->dt_ms - round(1 / out->dt_ms)) < 1e-12 / out->dt_ms)
        *out = (timeline){out->dt_ms, 0, 1, round(1 / out->dt_ms)};
    TRY(timeline_default(root, "dt", out->dt_ms, error));
    if (out->dt_ms <= limit_ms * (1 + 1e-9))
        return MYO_OK;
    return DOC_FAIL(doc_find(root, "dt"), error,
                    "is %s, beyond the stability limit of %s%g%s; use at most %.3g ms, or leave it "
                    "out for %.3g ms",
                    doc_text(doc_find(root, "dt")),
                    of_diffusion < of_reactions ? "diffusion in voxels of " : "the reactions at ",
                    of_diffusion < of_reactions ? voxel_nm : fmax(p->s0, p->c_start),
                    of_diffusion < of_reactions ? " nm" : " uM", limit_ms * 0.995, usual_ms);
}

static int64_t period_within(double ms, double dt_ms, int64_t most)
{
    int64_t period = 1;
    while (2 * period <= most && 2 * (double)period * dt_ms <= ms * (1 + 1e-9))
        period *= 2;
    return period;
}

spark_rhythm rhythm_choose(const spark_parameters *p, double voxel_nm, double dt_ms, bool is_fast)
{
    const int64_t most = is_fast ? INT32_MAX : 1;
    spark_rhythm made = {
        {1},
        period_within(fmin(fast_ms, reaction_limit_ms(p, true, false) / 2), dt_ms, most),
        period_within(fmin(slow_ms, reaction_limit_ms(p, false, true)), dt_ms, most),
        period_within(store_ms, dt_ms, most)};
    for (int of = SPECIES_S; of < MOBILE_SPECIES; of++)
        made.diffusion[of] = period_within(longest_share * diffusion_limit_ms(p->D[of], voxel_nm),
                                           dt_ms, is_fast ? LONGEST_DIFFUSION_PERIOD : 1);
    return made;
}

spark_constants rhythm_constants(const spark_rhythm *self, const spark_parameters *p,
                                 const spark_geometry *box, double dt_ms)
{
    const double voxel_nm3 = box->voxel_nm * box->voxel_nm * box->voxel_nm;
    const double cleft_nm3 = box->fractions[VOXEL_CLEFT][IN_CYTOSOL] * voxel_nm3,
                 store_nm3 = box->fractions[VOXEL_JSR][IN_SR] * voxel_nm3;
    const double reduced_nm3 = cleft_nm3 * store_nm3 / (cleft_nm3 + store_nm3),
                 face_g = p->g / (double)(box->site_voxels * box->site_voxels);
    spark_constants made = {.fast_dt = (double)self->fast * dt_ms,
                            .slow_dt = (double)self->slow * dt_ms,
                            .store_dt = (double)self->store * dt_ms,
                            .pump_c = p->S * p->a1,
                            .pump_s = p->S * p->a2,
                            .a3 = p->a3,
                            .a4 = p->a4,
                            .a5 = p->a5,
                            .leak = p->leak,
                            .per_gamma = 1 / p->gamma,
                            .exchanged_nm3 =
                                -reduced_nm3 * v_expm1_double(-face_g * dt_ms / reduced_nm3),
                            .per_cleft_nm3 = 1 / cleft_nm3,
                            .per_store_nm3 = 1 / store_nm3};
    for (int of = 0; of < MOBILE_SPECIES; of++) {
        made.diffusion_dt[of] = p->D[of] * (double)self->diffusion[of] * dt_ms;
        made.even_share[of] = made.diffusion_dt[of] / (box->voxel_nm * box->voxel_nm);
    }
    for (int i = 0; i < BUFFERS; i++)
        made.buffers[i] = p->buffers[i];
    return made;
}
