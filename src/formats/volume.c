#include "formats/volume.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/input_text.h"
#include "formats/volume_formats.h"

static bool begins(const uint8_t *head, size_t length, const char *signature)
{
    return length >= strlen(signature) && memcmp(head, signature, strlen(signature)) == 0;
}

static myo_status refuse_format(input *in, const uint8_t *head, size_t length)
{
    static const struct {
        const char *signature, *verdict;
    } others[] = {
        {"# vtk DataFile", "a legacy VTK file; save the image as .vti"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the data with git lfs pull"},
        {"PK\3\4", "a zip archive; unpack it"},
        {"BZh", "compressed with bzip2; unpack it, or use gzip"},
        {"\3757zXZ", "compressed with xz; unpack it, or use gzip"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"},
        {"\x1f\x8b", "compressed twice; unpack it once"},
        {"ObjectType", "a MetaImage; save it as NIfTI or NRRD"},
    };
    for (int i = 0; i < COUNT_OF(others); i++)
        if (begins(head, length, others[i].signature))
            return INPUT_FAIL(in, "is %s", others[i].verdict);
    return MYO_OK;
}

static myo_status read_any_format(input *in, volume *out)
{
    const uint8_t *head;
    size_t length = input_peek(in, 32, &head);
    if (length >= 4 && volume_is_nifti(head))
        return volume_read_nifti(in, out);
    TRY(refuse_format(in, head, length));
    TRY(input_begin_text(in));
    length = input_peek(in, 1024, &head);
    size_t blanks = 0;
    while (blanks < length && head[blanks] && strchr(" \t\r\n", head[blanks]))
        blanks++;
    if (begins(head + blanks, length - blanks, "NRRD"))
        return volume_read_nrrd(in, out);
    if (begins(head + blanks, length - blanks, "<"))
        return volume_read_vti(in, out);
    const bool is_table =
        blanks < length && !memchr(head, 0, length) && strchr("#\"0123456789", head[blanks]);
    if (is_table || input_stem_length(in->path.text, ".bbg") >= 0)
        return volume_read_bbg(in, out);
    return INPUT_FAIL(in, "%s not a NIfTI, NRRD, .vti or .bbg file",
                      length < 4 ? "is truncated, or is" : "is");
}

static double length_of(const double step[3])
{
    return hypot(hypot(step[0], step[1]), step[2]);
}

/* Of the cell that the steps would span if each had length 1. */
static double squareness(const volume *self)
{
    const double(*s)[3] = self->steps;
    double determinant = 0;
    for (int i = 0; i < 3; i++)
        determinant += s[0][i] * (s[1][(i + 1) % 3] * s[2][(i + 2) % 3] -
                                  s[1][(i + 2) % 3] * s[2][(i + 1) % 3]);
    return fabs(determinant) / (length_of(s[0]) * length_of(s[1]) * length_of(s[2]));
}

/* Gives an axis that has no step one at right angles to the others, as long as their shortest. */
static void complete_step(volume *self, int axis)
{
    double shortest = INFINITY, best[3] = {0};
    for (int other = 0; other < 3; other++)
        if (length_of(self->steps[other]) > 0)
            shortest = fmin(shortest, length_of(self->steps[other]));
    for (int trial = 0; trial < 3; trial++) {
        double rest[3] = {0};
        rest[(axis + trial) % 3] = 1;
        const double *a = self->steps[(axis + 1) % 3], *b = self->steps[(axis + 2) % 3];
        if (length_of(a) > 0 && length_of(b) > 0) {
            for (int i = 0; i < 3; i++)
                rest[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
        } else if (isfinite(shortest)) {
            const double *known = length_of(a) > 0 ? a : b;
            const double along = known[(axis + trial) % 3] / (shortest * shortest);
            for (int i = 0; i < 3; i++)
                rest[i] -= along * known[i];
        }
        if (length_of(rest) > length_of(best))
            memcpy(best, rest, sizeof best);
    }
    for (int i = 0; i < 3; i++)
        self->steps[axis][i] = best[i] / length_of(best) * (isfinite(shortest) ? shortest : 1);
}

static myo_status settle_geometry(input *in, volume *self)
{
    in->line = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double length = length_of(self->steps[axis]);
        if (!isfinite(self->origin[axis]) || !isfinite(length))
            return INPUT_FAIL(in, "the origin, the spacing or the axes are not finite");
        if (length == 0 && self->size[axis] > 1)
            return INPUT_FAIL(in, "the spacing along axis %d of 3 is 0", axis + 1);
    }
    for (int axis = 0; axis < 3; axis++)
        if (length_of(self->steps[axis]) == 0)
            complete_step(self, axis);
    for (int axis = 0; axis < 3 && !self->has_spacing; axis++) {
        const double length = length_of(self->steps[axis]);
        for (int i = 0; i < 3; i++)
            self->steps[axis][i] /= length;
    }
    if (!(squareness(self) > 1e-6))
        return INPUT_FAIL(in, "the image's axes lie in one plane, so its voxels have no volume");
    return MYO_OK;
}

myo_status volume_read(const char *path, volume *out, myo_error *error)
{
    *out = (volume){.steps = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    file_path header;
    const int stem = input_stem_length(path, ".img");
    if (stem >= 0 && input_find_sibling(path, stem, ".hdr", &header))
        path = header.text;
    input in;
    myo_status status = input_open(&in, path, error);
    if (status == MYO_OK)
        status = read_any_format(&in, out);
    if (status == MYO_OK)
        status = settle_geometry(&in, out);
    input_close(&in);
    return status;
}

void volume_free(volume *self)
{
    for (int i = 0; i < self->array_count; i++)
        free(self->arrays[i].values);
    free(self->arrays);
    *self = (volume){0};
}
