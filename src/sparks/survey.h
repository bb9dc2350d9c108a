/* What is read from the whole of the fields. Each layer is summed by itself and the layers are then
 * added in order, so nothing depends on threads or ranks. The calls that give a status are
 * collective. */
#ifndef SPARKS_SURVEY_H
#define SPARKS_SURVEY_H

#include "sparks/fields.h"
#include "sparks/microscope.h"

/* Means over the voxels of a type, in µM; and all the calcium, in µM nm^3. */
typedef enum {
    MEAN_S_JSR,
    MEAN_Q_JSR,
    MEAN_C_CLEFT,
    MEAN_C_BULK,
    MEAN_S_BULK,
    TOTAL_CALCIUM,
    BOX_VALUES
} box_value;

/* Each species, and then ΔF/F0. */
enum { PROBE_DFF0 = SPECIES, PROBE_VALUES };

myo_status survey_box(const spark_fields *fields, int64_t step, int threads,
                      double values[BOX_VALUES], myo_error *error);

/* In a cell of several voxels, a species is interpolated among the cells of its type. */
myo_status survey_probe(const spark_fields *fields, int64_t step, int threads,
                        const spark_probe *probe, double values[PROBE_VALUES], myo_error *error);

/* Adds the line of this step. */
myo_status survey_line(const spark_fields *fields, int64_t step, int threads, line_scan *scan,
                       myo_error *error);

static inline compartment compartment_of(int of, voxel_type type)
{
    return of == SPECIES_S || (of == SPECIES_FIXED && type == VOXEL_JSR) ? IN_SR : IN_CYTOSOL;
}

#endif
