/* From a study's `set` and `scale` to the parameters of each cell. */
#ifndef DYAD_RECIPE_H
#define DYAD_RECIPE_H

#include "cells/fields.h"
#include "dyad/parameters.h"

/* A value of `set` or `scale` that differs from cell to cell. */
typedef struct {
    const char *parameter; /* that it gives or multiplies */
    size_t offset;
    bool is_factor, is_count;
    const cell_field *by_node;
    doc_node *key; /* only while the study is read */
} dyad_field;

/* The maps `set` and `scale` of a study's cell. A factor stands at the place of its parameter. */
typedef struct {
    dyad_parameters values, factors;
    dyad_field fields[CELLS_MAX_FIELDS];
    int field_count;
} dyad_recipe;

/* `fields` is NULL where there is no tissue. */
myo_status dyad_recipe_read(doc_node *set, doc_node *scale, field_reader *fields, dyad_recipe *out,
                            myo_error *error);

/* Writes the mean of each field. */
void dyad_recipe_means(const dyad_recipe *recipe, double *values);

/* The parameters of a cell in which the fields have these values, with the factors folded in. */
void dyad_recipe_apply(const dyad_recipe *recipe, const double *values, dyad_parameters *out);

#endif
