/* Views of a body side by side. Rays are cast once, to find each pixel's nodes and its light;
 * after that any values at those nodes can be shown at little cost. */
#ifndef REPORT_SCENE_H
#define REPORT_SCENE_H

#include "report/relief.h"
#include "report/report.h"

enum { SCENE_MOST_VIEWS = 3, SCENE_CORNERS = 8 };

typedef enum {
    SCENE_WHOLE,
    SCENE_OPENED, /* without what lies in front of the cut */
    SCENE_SLICE   /* only what lies in the cut, unlit */
} scene_style;

/* A parallel projection. Directions have length 1. */
typedef struct {
    const char *label;
    double right[3], up[3]; /* it is seen from where right x up points */
    scene_style style;
    double cut_mm[3], cut_normal[3]; /* a point of the cut, and the side that is taken away */
} scene_view;

/* Says which nodes are no muscle: a value is 0 for muscle. With no function, all are muscle. */
typedef struct {
    myo_status (*find)(const void *context, const int64_t *nodes, int64_t count, float *values,
                       myo_error *error);
    const void *context;
} scene_matter;

typedef struct {
    const body *nodes;
    scene_matter matter;
    scene_view views[SCENE_MOST_VIEWS];
    int view_count;
    double most_columns, most_rows;
} scene_request;

/* A colour c is shown as c gain / 255 + glow. */
typedef struct {
    uint8_t gain, glow;
} scene_light;

/* The heaviest comes first. The weights sum to about 65535, or all are 0 if there is no muscle. */
typedef struct {
    int32_t entries[SCENE_CORNERS]; /* in the scene's list of nodes */
    uint16_t weights[SCENE_CORNERS];
} scene_blend;

/* Pixel (i, j) of a view looks along the line through origin + (i right + j up) pixel_mm. */
typedef struct {
    scene_view view;
    int first_column, columns;
    double origin_mm[3];
} scene_panel;

/* Rows run from the bottom up. Zero is the empty one. */
typedef struct {
    int columns, rows;
    double pixel_mm;
    scene_panel panels[SCENE_MOST_VIEWS];
    int panel_count;
    scene_blend
        *blends; /* they reach a little beyond the outline, where the light is plain white */
    scene_light *lights;
    bool shows_inert;
    int64_t *nodes; /* the muscle that can be seen */
    int node_count;
} scene;

/* At most about so many nodes can be seen, and a scene takes so much memory. */
double scene_most_nodes(const scene_request *request);
double scene_bytes(const scene_request *request);

/* `out` needs scene_free also after a failure. */
myo_status scene_cast(const scene_request *request, const relief *form, scene *out,
                      myo_error *error);

/* Where a node appears in a panel, in pixels from the scene's corner; false if it is hidden. */
bool scene_locate(const scene *self, const body *nodes, int panel_index, grid_node place,
                  double *column, double *row);

void scene_free(scene *self);

/* ---- As figures ---- */

/* Values on a scene: one for each node in the list of `coloured`. */
typedef struct {
    report_figure figure;
    const scene *coloured, *lit; /* of the same views; the second may have finer pixels */
    const float *values;
    report_axis colour;
    report_colours colours;
    double jump;   /* if above 0, values that differ by more are not blended */
    bool isolines; /* at the ticks of the colour bar and halfway; the two scenes must be one */
    const char *missing;        /* what NaN means */
    const char *const *classes; /* if not NULL, values are indices into these names */
    int class_count;
    const report_mark *marks; /* in the pixels of `lit` */
    int mark_count;
} report_scene;

void report_add_scene(report *page, const report_scene *picture);

/* In place of the picture's values it has levels, as in a report_movie. */
typedef struct {
    report_scene picture;
    const uint8_t *levels;
    int64_t frame_stride;
    int count, still;
    double every_ms, most_bytes;
} report_scene_movie;

void report_add_scene_movie(report *page, const report_scene_movie *movie);

#endif
