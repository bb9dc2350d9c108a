#include "ionic/spread.h"

#include <stdlib.h>

static myo_status read_source(const spread_source *source, field_reader *reader,
                              const cell_field **out, myo_error *error)
{
    const key_spec spec = {.type = KEY_NUMBER,
                           .unit = *source->unit.text ? source->unit.text : NULL,
                           .range = source->range};
    return reader->read(reader, source->key, &spec, out, error);
}

myo_status spread_read(spread *self, field_reader *reader, doc_node *key, const key_spec *spec,
                       double *plain, unsigned *sources, myo_error *error)
{
    if (!reader)
        return DOC_FAIL(key, error,
                        "is a field, which needs tissue; give one value, or use kind: tissue");
    if (self->source_count == CELLS_MAX_FIELDS)
        return DOC_FAIL(key, error, "is one field too many; a cell may have %d", CELLS_MAX_FIELDS);
    spread_source *source = &self->sources[self->source_count];
    *source = (spread_source){key, .range = spec->range};
    portable_snprintf(source->unit.text, sizeof source->unit.text, "%s",
                      spec->unit ? spec->unit : "");
    TRY(read_source(source, reader, &source->field, error));
    const bool varies = source->field->least < source->field->greatest;
    *plain = varies ? 1 : source->field->mean;
    *sources = varies ? 1u << self->source_count++ : 0;
    return MYO_OK;
}

myo_status spread_finish(spread *self, const unsigned *sources, double *parameters, int count,
                         myo_error *error)
{
    if (self->source_count == 0)
        return MYO_OK;
    self->parameters = calloc((size_t)count + 1, sizeof *self->parameters);
    self->is_own = calloc((size_t)count + 1, sizeof *self->is_own);
    if (!self->parameters || !self->is_own)
        return FAIL_NO_MEMORY(error);
    for (int i = 0; i < count; i++) {
        self->is_own[i] = sources[i] != 0;
        if (self->is_own[i])
            self->parameters[self->parameter_count++] =
                (spread_parameter){i, parameters[i], sources[i]};
    }
    spread_at(self, SPREAD_MEAN, parameters);
    return MYO_OK;
}

static void multiply_out(const spread *self, const double *values, double *parameters)
{
    for (int i = 0; i < self->parameter_count; i++) {
        const spread_parameter *each = &self->parameters[i];
        parameters[each->parameter] = each->plain;
        for (unsigned left = each->sources; left; left &= left - 1)
            parameters[each->parameter] *= values[__builtin_ctz(left)];
    }
}

void spread_at(const spread *self, spread_point point, double *parameters)
{
    double values[CELLS_MAX_FIELDS] = {0};
    for (int i = 0; i < self->source_count; i++) {
        const cell_field *field = self->sources[i].field;
        values[i] = point == SPREAD_LEAST      ? field->least
                    : point == SPREAD_GREATEST ? field->greatest
                                               : field->mean;
    }
    multiply_out(self, values, parameters);
}

void spread_free(spread *self)
{
    free(self->parameters);
    free(self->is_own);
}

static void parameters_of(const cell_variety *self, int64_t cell, double *parameters)
{
    const spread_view *view = (const spread_view *)self;
    const int64_t node = census_node(view->census, cell);
    double values[CELLS_MAX_FIELDS] = {0};
    for (int i = 0; i < view->spread->source_count; i++)
        values[i] = view->fields[i]->values[node];
    multiply_out(view->spread, values, parameters);
}

myo_status spread_view_open(const spread *self, const cells_request *request, spread_view *out,
                            myo_error *error)
{
    *out = (spread_view){{parameters_of}, self, .census = request->census};
    for (int i = 0; i < self->source_count; i++) {
        out->fields[i] = self->sources[i].field;
        if (request->fields)
            TRY(read_source(&self->sources[i], request->fields, &out->fields[i], error));
    }
    return MYO_OK;
}
