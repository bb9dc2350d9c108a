#include "sparks/geometry.h"

#include <math.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "solver/solver.h"

#define MOST_SITES 1e8 /* in all planes */

typedef struct {
    doc_node *ryrs, *file, *grow;
    int64_t layer, count;
    double z_nm, pixel_nm, offset_nm[2];
} plane_keys;

static const key_spec plane_table[] = {
    {"ryrs", KEY_ANY, offsetof(plane_keys, ryrs), .optional = true,
     .help = "A list of sites such as `[16, 14]`, and of blocks such as `{x: [16, 20], y: [14, "
             "17]}`; or one block."},
    {"file", KEY_ANY, offsetof(plane_keys, file), .optional = true,
     .help = "In its place: a CSV of positions, or a TIFF mask."},
    {"grow", KEY_ANY, offsetof(plane_keys, grow), .optional = true,
     .help = "Or a grown map: `healthy`, `failing`, or a map of the keys below."},
    {"pixel", KEY_NUMBER, offsetof(plane_keys, pixel_nm), "nm", NULL, KEY_BETWEEN,
     "The size of a mask's pixels. Left out, it is the file's own.", 0.01, 1000, .optional = true},
    {"offset", KEY_NUMBERS, offsetof(plane_keys, offset_nm), "nm", .length = 2, .optional = true,
     .help = "Added to a file's positions."},
    {"layer", KEY_INTEGER, offsetof(plane_keys, layer), NULL, NULL, KEY_BETWEEN,
     "The first layer of voxels of the junctional SR. Left out, the planes are evenly spaced.", 0,
     SPARK_MAX_VOXELS, .optional = true},
    {"z", KEY_NUMBER, offsetof(plane_keys, z_nm), "nm", NULL, KEY_NOT_NEGATIVE,
     "The same as a length, for any size of voxel.", .optional = true},
    {"count", KEY_INTEGER, offsetof(plane_keys, count), NULL, NULL, KEY_BETWEEN,
     "The entry stands for so many planes, each grown for itself.", 1, SPARK_MAX_PLANES,
     .optional = true},
};

static bool is_whole(double ratio)
{
    return ratio > 0.5 && fabs(ratio - round(ratio)) < 1e-9 * ratio;
}

static myo_status read_voxel(doc_node *key, const spark_parameters *p, spark_geometry *self,
                             myo_error *error)
{
    const double h = self->voxel_nm;
    if (!is_whole(p->a / h) || !is_whole(p->t / h) || fmax(p->a, p->t) / h > 1000) {
        text sizes = {0};
        for (int parts = 1; parts <= 30; parts++)
            if (is_whole(p->t / p->a * parts) && is_whole(10 * p->a / parts) &&
                (p->a / parts > 3 || is_whole(p->a / parts)))
                text_printf(&sizes, "%s%g", sizes.length > 0 ? ", " : "", p->a / parts);
        const myo_status status =
            DOC_FAIL(key, error,
                     "is %s, which does not divide the lattice of %g nm and the junctional SR of "
                     "%g nm into 1 to 1,000 parts; use %s nm, or change set.a and set.t",
                     doc_text(key), p->a, p->t,
                     sizes.length > 0 ? text_string(&sizes) : "a common divisor in");
        text_free(&sizes);
        return status;
    }
    self->site_voxels = llround(p->a / h);
    self->store_layers = llround(p->t / h);
    self->cleft_layers = (int64_t)ceil(p->w / h * (1 - 1e-9));
    for (voxel_type type = 0; type < VOXEL_TYPES; type++)
        self->fractions[type][IN_SR] =
            type == VOXEL_BULK || p->sr_in_walls ? p->gamma : type == VOXEL_JSR;
    self->fractions[VOXEL_BULK][IN_CYTOSOL] = 1;
    self->fractions[VOXEL_CLEFT][IN_CYTOSOL] = p->w / ((double)self->cleft_layers * h);
    return MYO_OK;
}

static myo_status read_box(doc_node *root, const spark_parameters *p, spark_geometry *self,
                           myo_error *error)
{
    doc_node *size = doc_find(root, "size"), *voxels = doc_find(root, "voxels");
    if (voxels) {
        TRY(solver_refuse_key(root, "size", "cannot stand beside voxels, as each gives the box",
                              error));
        return key_read_value(
            voxels,
            &(key_spec){.type = KEY_INTEGERS, .range = KEY_BETWEEN, .low = 1, SPARK_MAX_VOXELS, 3},
            self->voxels, error);
    }
    if (!size)
        return DOC_FAIL(root, error, "lacks the key size, such as [3 um, 3 um, 2 um], or voxels");
    double nm[3] = {0, 0, p->spacing * (double)greater(self->plane_count, 1)};
    TRY(key_read_value(size,
                       &(key_spec){.type = KEY_NUMBERS,
                                   .unit = "nm",
                                   .range = KEY_POSITIVE,
                                   .length = doc_count(size) == 2 ? 2 : 3},
                       nm, error));
    for (int axis = 0; axis < 3; axis++) {
        const double count = round(nm[axis] / self->voxel_nm);
        if (count < 1 || count > SPARK_MAX_VOXELS)
            return DOC_FAIL(size, error, "makes %.9g voxels along %c; it must make from 1 to %d",
                            count, "xyz"[axis], SPARK_MAX_VOXELS);
        self->voxels[axis] = (int64_t)count;
    }
    return MYO_OK;
}

static myo_status read_plane_keys(doc_node *entry, plane_keys *keys, myo_error *error)
{
    *keys = (plane_keys){.layer = -1, .count = 1, .z_nm = -1};
    TRY(keys_read(entry, (key_table)KEY_TABLE(plane_table), keys, error));
    if (!keys->ryrs + !keys->file + !keys->grow != 2)
        return DOC_FAIL(entry, error, "needs just one of ryrs, file and grow");
    if ((keys->layer >= 0) + (keys->z_nm >= 0) + (keys->count > 1) > 1)
        return DOC_FAIL(entry, error, "can have only one of layer, z and count");
    if (keys->file)
        return MYO_OK;
    TRY(solver_refuse_key(entry, "pixel", "is for a file", error));
    return solver_refuse_key(entry, "offset", "is for a file", error);
}

/* Two layers of bulk lie between planes, so that a layer touches the walls of only one. */
static myo_status place_plane(const doc_node *entry, const plane_keys *keys,
                              const spark_geometry *self, spark_plane *plane, myo_error *error)
{
    const int64_t index = plane - self->planes, below = self->cleft_layers + self->store_layers;
    plane->layer = keys->layer >= 0 ? keys->layer
                   : keys->z_nm >= 0
                       ? llround(fmin(keys->z_nm / self->voxel_nm, 1e9))
                       : (2 * index + 1) * self->voxels[2] / (2 * (int64_t)self->plane_count);
    const int64_t least = below + (index > 0 ? plane[-1].layer + self->store_layers + 2 : 0),
                  most = self->voxels[2] - self->store_layers;
    if (plane->layer >= least && plane->layer <= most)
        return MYO_OK;
    if (least > most)
        return DOC_FAIL(entry, error,
                        "has no room for its T-tubule, cleft and SR; the box needs at least %lld "
                        "layers, and has %lld",
                        (long long)(least + self->store_layers), (long long)self->voxels[2]);
    return DOC_FAIL(entry, error,
                    "is at layer %lld; to keep its T-tubule, cleft and SR within the box%s, it "
                    "must be from %lld to %lld",
                    (long long)plane->layer, index > 0 ? " and above the plane before it" : "",
                    (long long)least, (long long)most);
}

static myo_status fill_plane(const doc_node *entry, const plane_keys *keys, uint64_t seed,
                             const spark_geometry *self, spark_plane *plane, myo_error *error)
{
    site_map *sites = &plane->sites;
    *sites = (site_map){{self->voxels[0] / self->site_voxels, self->voxels[1] / self->site_voxels},
                        self->voxel_nm * (double)self->site_voxels};
    if (sites->size[0] == 0 || sites->size[1] == 0)
        return DOC_FAIL(
            entry, error,
            "has no room for a RyR; the box needs at least %lld voxels, or %g nm, along x and y",
            (long long)self->site_voxels, sites->pitch_nm);
    if (!(sites->has_ryr = calloc((size_t)(sites->size[0] * sites->size[1]), 1)))
        return FAIL_NO_MEMORY(error);
    return keys->ryrs ? sites_read(keys->ryrs, NULL, sites, error)
           : keys->file
               ? sites_read_file(keys->file, keys->pixel_nm, keys->offset_nm, sites, error)
               : sites_grow(keys->grow, seed, (uint64_t)(plane - self->planes), sites, error);
}

myo_status spark_geometry_read(doc_node *root, const spark_parameters *p, uint64_t seed,
                               spark_geometry *out, myo_error *error)
{
    doc_node *list = doc_find(root, "planes");
    plane_keys keys;
    int64_t count = 0;
    for (int i = 0; i < doc_count(list); i++) {
        TRY(read_plane_keys(doc_at(list, i), &keys, error));
        if ((count += keys.count) > SPARK_MAX_PLANES)
            return DOC_FAIL(list, error, "has more than %d planes", SPARK_MAX_PLANES);
    }
    if (!(out->planes = calloc((size_t)count + 1, sizeof *out->planes)))
        return FAIL_NO_MEMORY(error);
    out->plane_count = (int32_t)count;
    TRY(read_voxel(doc_find(root, "voxel"), p, out, error));
    TRY(read_box(root, p, out, error));
    for (int axis = 0; axis < 2; axis++)
        out->footprint_size[axis] = groups_of(out->voxels[axis], out->site_voxels);
    if ((double)(count * out->footprint_size[0] * out->footprint_size[1]) > MOST_SITES)
        return DOC_FAIL(list, error, "has more than 10^8 sites in all; make the box smaller");
    spark_plane *plane = out->planes;
    for (int i = 0; i < doc_count(list); i++) {
        TRY(read_plane_keys(doc_at(list, i), &keys, error));
        for (int64_t k = 0; k < keys.count; k++, plane++) {
            TRY(place_plane(doc_at(list, i), &keys, out, plane, error));
            TRY(fill_plane(doc_at(list, i), &keys, seed, out, plane, error));
        }
    }
    return spark_geometry_survey(out, p->pad, error);
}

void spark_geometry_free(spark_geometry *self)
{
    for (int i = 0; i < self->plane_count; i++) {
        free(self->planes[i].sites.has_ryr);
        free(self->planes[i].footprint);
    }
    free(self->planes);
    free(self->ryrs);
    free(self->units);
}

void spark_geometry_describe(text *out)
{
    solver_describe_keys("planes.N", (key_table)KEY_TABLE(plane_table), out);
    sites_describe_growth(out);
}
