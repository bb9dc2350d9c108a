/* Reading an anatomy from a study in a scratch folder, and writing images for it. */
#ifndef TESTS_ANATOMY_RIG_H
#define TESTS_ANATOMY_RIG_H

#include "anatomy/anatomy.h"
#include "anatomy/walk.h"
#include "grid/triple.h"
#include "support/scratch.h"

typedef struct {
    document *study;
    body nodes;
    anatomy shape;
    myo_error error;
    partition part;
} read_heart;

static inline void heart_free(read_heart *self)
{
    document_free(self->study);
    body_free(&self->nodes);
    anatomy_free(&self->shape);
    *self = (read_heart){0};
}

/* The tests read into these, so that a failed one leaks nothing. */
static read_heart heart, other;

static inline int free_hearts(void **state)
{
    (void)state;
    heart_free(&heart);
    heart_free(&other);
    return 0;
}

/* `directions` is 0, 1 for fibres, or 2 for sheets too. What `self` held is freed. */
static inline myo_status heart_try(const scratch *place, const char *yaml, double spacing_mm,
                                   int directions, read_heart *self)
{
    heart_free(self);
    text study = {0};
    text_printf(&study, "anatomy: %s", yaml);
    assert_int_equal(document_parse(text_string(&study), scratch_path(place, "study.yaml").text,
                                    &self->study, NULL),
                     MYO_OK);
    text_free(&study);
    const anatomy_request request = {spacing_mm, directions > 0, directions > 1};
    return anatomy_read(doc_at(document_root(self->study), 0), &request, &self->nodes, &self->part,
                        &self->shape, &self->error);
}

#define heart_read(place, yaml, spacing_mm, directions, self)                                      \
    check_ok(heart_try(place, yaml, spacing_mm, directions, self), &(self)->error, __FILE__,       \
             __LINE__)

static inline void save_text(const scratch *place, const char *name, const char *content)
{
    assert_int_equal(file_write(scratch_path(place, name).text, content, strlen(content), NULL),
                     MYO_OK);
}

typedef struct {
    int size[3];
    triple origin, steps[3];
    const char *space, *unit; /* NULL for right-anterior-superior, and for no unit */
} image_layout;

/* Gives up to three values at a point. */
typedef triple image_content(triple point, const void *context);

static inline void save_nrrd(const scratch *place, const char *name, image_layout laid,
                             int components, image_content *content, const void *context)
{
    FILE *file = fopen(scratch_path(place, name).text, "wb");
    assert_non_null(file);
    (void)fprintf(file,
                  "NRRD0004\ntype: float\nencoding: raw\nendian: little\ndimension: %d\n"
                  "sizes: %s%d %d %d\nspace: %s\nspace origin: (%.9g,%.9g,%.9g)\n"
                  "space directions:%s",
                  components > 1 ? 4 : 3, components > 1 ? "3 " : "", laid.size[0], laid.size[1],
                  laid.size[2], laid.space ? laid.space : "right-anterior-superior",
                  laid.origin.at[0], laid.origin.at[1], laid.origin.at[2],
                  components > 1 ? " none" : "");
    for (const triple *step = laid.steps; step < laid.steps + 3; step++)
        (void)fprintf(file, " (%.9g,%.9g,%.9g)", (float)step->at[0], (float)step->at[1],
                      (float)step->at[2]);
    if (laid.unit)
        (void)fprintf(file, "\nspace units: \"%s\" \"%s\" \"%s\"", laid.unit, laid.unit, laid.unit);
    (void)fputs("\n\n", file);
    const body voxels = body_of_box((grid){{laid.size[0], laid.size[1], laid.size[2]}});
    FOR_EACH_NODE (walk, &voxels) {
        triple point = laid.origin;
        for (int i = 0; i < 3; i++)
            point = triple_plus(point, (double)walk.place.at[i], laid.steps[i]);
        float values[3];
        triple_store_floats(content(point, context), values);
        (void)fwrite(values, sizeof(float), (size_t)components, file);
    }
    assert_int_equal(fclose(file), 0);
}

/* A cube of voxels about the origin, in mm. */
static inline image_layout centred_cube(int size, double spacing_mm)
{
    const double low = -spacing_mm * (size - 1) / 2;
    return (image_layout){{size, size, size},
                          {{low, low, low}},
                          {{{spacing_mm, 0, 0}}, {{0, spacing_mm, 0}}, {{0, 0, spacing_mm}}},
                          .unit = "mm"};
}

/* In the file's coordinates. */
static inline triple heart_point(const read_heart *self, grid_node place)
{
    return triple_plus(TRIPLE_OF(self->shape.corner_mm), 1,
                       triple_of_node(&self->nodes.grid, place));
}

/* Between two lines, so from 0 to 90. */
static inline double degrees_between(triple a, triple b)
{
    return atan2(triple_length(triple_cross(a, b)), fabs(triple_dot(a, b))) * 180 / M_PI;
}

static inline triple random_direction(uint64_t *seed)
{
    triple direction;
    for (int axis = 0; axis < 3; axis++)
        direction.at[axis] = test_uniform(seed, -1, 1);
    return triple_unit(direction);
}

#endif
