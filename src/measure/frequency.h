/* The dominant frequency of each pixel of a movie. */
#ifndef MEASURE_FREQUENCY_H
#define MEASURE_FREQUENCY_H

#include "measure/activation.h"
#include "measure/movie.h"

/* Zero is the empty one. The caller frees `Hz`. */
typedef struct {
    float *Hz; /* for each pixel, NaN where there is none; NULL if the run allows no map */
    double median_Hz;
    bool is_undersampled; /* only the frames' rate stood in the way */
} frequency_map;

/* Collective. The first rank gets a map if the activated nodes had 2.5 activations on average, and
 * the movie has four frames to their mean cycle. */
myo_status frequency_map_make(const voltage_movie *movie, const activation_map *beats,
                              frequency_map *out, myo_error *error);

#endif
