/* Tells whether a checkpoint was made on the same tissue. The digests are part of the format: they
 * must give the same numbers in every version. */
#include <math.h>
#include <string.h>

#include "base/bounds.h"
#include "base/exact_sum.h"
#include "base/hash.h"
#include "base/number.h"
#include "tissue/saving.h"

/* A digest is a sum over the nodes, so that it depends on no order or partition. */
static myo_status add_up(const geometry *tissue, uint64_t *sum, myo_error *error)
{
    return ranks_combine_integers(tissue->part.ranks, RANKS_SUM, (int64_t *)sum, 1, error);
}

static uint64_t body_digest(const body *nodes, team_range own)
{
    const int64_t *size = nodes->grid.size;
    uint64_t sum = 0;
    for (int64_t i = 0, done = 0; done < own.end; i++) {
        const body_run run = body_run_at(nodes, i);
        const int64_t *at = run.start.at, first = at[0] + size[0] * (at[1] + size[1] * at[2]);
        for (int64_t k = greater(own.begin - done, 0); k < lesser(own.end - done, run.length); k++)
            sum += hash_mix((uint64_t)(first + k + 1));
        done += run.length;
    }
    return sum;
}

myo_status saving_archive_nodes(const tissue_plan *plan, archive *file, myo_error *error)
{
    const body *own = &plan->tissue.body;
    const int64_t *own_size = own->grid.size;
    uint64_t own_digest = body_digest(own, plan->tissue.part.own);
    TRY(add_up(&plan->tissue, &own_digest, error));
    int64_t count = own->count;
    uint64_t digest = own_digest;
    grid box = own->grid;
    ARCHIVE_VALUE(file, "nodes", count);
    ARCHIVE_ARRAY(file, "size", box.size, 3);
    ARCHIVE_VALUE(file, "spacing_mm", box.spacing_mm);
    ARCHIVE_VALUE(file, "body_digest", digest);
    if (memcmp(box.size, own_size, sizeof box.size) != 0)
        archive_refuse(
            file, "has a grid of %lld x %lld x %lld nodes, and the study's is %lld x %lld x %lld",
            (long long)box.size[0], (long long)box.size[1], (long long)box.size[2],
            (long long)own_size[0], (long long)own_size[1], (long long)own_size[2]);
    else if (!(fabs(box.spacing_mm / own->grid.spacing_mm - 1) < 1e-9))
        archive_refuse(file, "has nodes %.10g mm apart, and the study's are %.10g mm apart",
                       box.spacing_mm, own->grid.spacing_mm);
    else if (count != own->count)
        archive_refuse(file, "was made on another anatomy: it has %s nodes, and the study has %s",
                       number_grouped(count).text, number_grouped(own->count).text);
    else if (digest != own_digest)
        archive_refuse(file, "was made on another anatomy: its nodes stand in other places");
    return archive_status(file, error);
}

static void refuse_change(archive *file, const char *what)
{
    archive_refuse(file,
                   "was made on tissue with other %s; a file that the study names has changed "
                   "since. Restore it, or begin a new study with start_from",
                   what);
}

/* NULL is all zero. */
static myo_status archive_classes(const geometry *tissue, archive *file, const char *name,
                                  const char *what, const uint8_t *classes, myo_error *error)
{
    uint64_t own = 0;
    for (int64_t node = tissue->part.own.begin; classes && node < tissue->part.own.end; node++)
        own += classes[node] ? hash_bits((uint64_t)node, classes[node]) : 0;
    TRY(add_up(tissue, &own, error));
    uint64_t stored = own;
    ARCHIVE_VALUE(file, name, stored);
    if (stored != own)
        refuse_change(file, what);
    return archive_status(file, error);
}

/* A sum with random signs, and the length of the values, which sets the tolerance. A change of a
 * last bit passes, and one of a single value among millions does not. */
enum { SIGNED_VALUES, SQUARES, FINGERPRINT_SUMS };

typedef struct {
    exact_sum sums[FINGERPRINT_SUMS];
} fingerprint;

static void add_value(fingerprint *print, uint64_t key, double value)
{
    exact_sum_add(&print->sums[SIGNED_VALUES], hash_mix(key + 1) >> 63 ? value : -value);
    exact_sum_add(&print->sums[SQUARES], value * value);
}

/* Either directions or a field. */
typedef struct {
    const geometry *tissue;
    float (*directions)[3];
    const node_field *field;
    fingerprint print;
} image;

/* A direction has no sign, so products stand for it. */
static void add_own_nodes(image *self)
{
    const team_range own = self->tissue->part.own;
    for (int64_t node = own.begin; node < own.end; node++) {
        for (int i = 0; self->directions && i < 6; i++)
            add_value(&self->print, (uint64_t)(6 * node + i),
                      (double)self->directions[node][i % 3] *
                          self->directions[node][(i + i / 3) % 3]);
        if (self->field && node_field_applies(self->field, self->tissue, node))
            add_value(&self->print, (uint64_t)node, self->field->field.values[node]);
    }
}

static myo_status archive_image(image own, archive *file, const char *name, const char *what,
                                myo_error *error)
{
    add_own_nodes(&own);
    TRY(exact_sums_combine(own.tissue->part.ranks, own.print.sums, FINGERPRINT_SUMS, error));
    const double sum = exact_sum_value(&own.print.sums[SIGNED_VALUES]);
    const double length = sqrt(exact_sum_value(&own.print.sums[SQUARES]));
    double stored[2] = {sum, length};
    ARCHIVE_ARRAY(file, name, stored, 2);
    if (!(fabs(stored[0] - sum) <= 1e-6 * length && fabs(stored[1] - length) <= 1e-6 * length))
        refuse_change(file, what);
    return archive_status(file, error);
}

/* Whether the anatomy's `fibres` or `sheets` come from a file, and not from a rule. */
static bool are_read(const tissue_plan *plan, const char *directions)
{
    const doc_node *root = plan->size_key;
    while (doc_parent(root))
        root = doc_parent(root);
    const doc_node *key = doc_find(doc_find(root, "tissue"), "anatomy");
    return doc_find(key, "file") && !doc_find(doc_find(key, directions), "endo") &&
           !doc_find(doc_find(key, directions), "epi");
}

/* A file may keep its values in another, which the study does not name. What the program derives,
 * such as a gradient or fibres by rule, belongs to its version. */
static myo_status archive_images(const tissue_plan *plan, archive *file, myo_error *error)
{
    const geometry *tissue = &plan->tissue;
    if (tissue->anatomy.fibres && are_read(plan, "fibres")) {
        TRY(archive_image((image){tissue, tissue->anatomy.fibres}, file, "fibres_fingerprint",
                          "fibres", error));
        if (tissue->anatomy.sheets && are_read(plan, "sheets"))
            TRY(archive_image((image){tissue, tissue->anatomy.sheets}, file, "sheets_fingerprint",
                              "sheets", error));
    }
    for (int i = 0; i < tissue->field_count; i++) {
        const node_field *field = tissue->fields[i];
        if (!doc_find(field->key, "file"))
            continue;
        int namesakes = 0;
        for (int k = 0; k < i; k++)
            namesakes += tissue->fields[k]->region_index == field->region_index &&
                         strcmp(tissue->fields[k]->name, field->name) == 0;
        char name[sizeof field->name + 64], what[sizeof field->name + 16];
        portable_snprintf(name, sizeof name, "field_fingerprint %d %s %d", field->region_index,
                          field->name, namesakes);
        portable_snprintf(what, sizeof what, "values of %s", field->name);
        TRY(archive_image((image){tissue, .field = field}, file, name, what, error));
    }
    return MYO_OK;
}

myo_status saving_archive_makeup(const tissue_plan *plan, archive *file, myo_error *error)
{
    const geometry *tissue = &plan->tissue;
    TRY(archive_classes(tissue, file, "matter_digest", "scar or fibrosis", tissue->matter, error));
    TRY(archive_classes(tissue, file, "cell_regions_digest", "regions of cells", tissue->cell_of,
                        error));
    TRY(archive_classes(tissue, file, "diffusion_regions_digest", "regions of diffusion",
                        tissue->diffusion_of, error));
    return archive_images(plan, file, error);
}
