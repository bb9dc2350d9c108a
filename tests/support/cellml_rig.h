/* Small CellML files from pieces, and the values of the models that they give. */
#ifndef TESTS_CELLML_RIG_H
#define TESTS_CELLML_RIG_H

#include "model/readers.h"
#include "model/walk.h"
#include "support/scratch.h"

/* What follows it begins on line 2. */
#define OPEN_MODEL(version)                                                                        \
    "<model name='m' xmlns='http://www.cellml.org/cellml/" version "#' "                           \
    "xmlns:cellml='http://www.cellml.org/cellml/" version "#' "                                    \
    "xmlns:cmeta='http://www.cellml.org/metadata/1.0#' "                                           \
    "xmlns:xlink='http://www.w3.org/1999/xlink'>\n"
#define MODEL_1(body) OPEN_MODEL("1.1") body "</model>"
#define MODEL_2(body) OPEN_MODEL("2.0") body "</model>"

#define UNITS(name, attributes) "<units name='" name "'><unit " attributes "/></units>"
#define MS UNITS("ms", "units='second' prefix='milli'")
#define MV UNITS("mV", "units='volt' prefix='-3'")
#define COMPONENT(name, body) "<component name='" name "'>" body "</component>"
#define DECLARE(name, units, more) "<variable name='" name "' units='" units "' " more "/>"
#define VARIABLE(name, units) DECLARE(name, units, "")
#define VALUED(name, units, value) DECLARE(name, units, "initial_value='" value "'")
#define PLAIN(name) VARIABLE(name, "dimensionless")
#define CONSTANT(name, value) VALUED(name, "dimensionless", value)
#define MAP(first, second) "<map_variables variable_1='" first "' variable_2='" second "'/>"
#define CONNECT_1(first, second, maps)                                                             \
    "<connection><map_components component_1='" first "' component_2='" second "'/>" maps          \
    "</connection>"
#define CONNECT_2(first, second, maps)                                                             \
    "<connection component_1='" first "' component_2='" second "'>" maps "</connection>"

#define MATH(body) "<math xmlns='http://www.w3.org/1998/Math/MathML'>" body "</math>"
#define APPLY(name, operands) "<apply><" name "/>" operands "</apply>"
#define EQUATION(left, right) MATH(APPLY("eq", left right))
#define CI(name) "<ci>" name "</ci>"
#define CN(value) "<cn>" value "</cn>"
#define DIFF(name, time) APPLY("diff", "<bvar>" CI(time) "</bvar>" CI(name))

static inline void put_bytes(const scratch *place, const char *name, const char *bytes,
                             size_t length)
{
    /* Some file systems wait for the disk when a file is overwritten. */
    (void)remove(scratch_path(place, name).text);
    FILE *stream = fopen(scratch_path(place, name).text, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, length, stream), length);
    assert_int_equal(fclose(stream), 0);
}

static inline void put_file(const scratch *place, const char *name, const char *content)
{
    put_bytes(place, name, content, strlen(content));
}

static inline myo_status read_main(const scratch *place, ode_model *model, myo_error *error)
{
    *model = (ode_model){0};
    return cellml_read(scratch_path(place, "main.cellml").text, model, error);
}

static inline ode_model model_of(const scratch *place, const char *content)
{
    ode_model model;
    myo_error error;
    put_file(place, "main.cellml", content);
    assert_ok(read_main(place, &model, &error));
    return model;
}

/* `where` is a file's name and a line, such as "main.cellml:2:". */
static inline void assert_refused_at(const scratch *place, const char *content, const char *where,
                                     const char *cause)
{
    ode_model model;
    myo_error error = {"accepted"};
    put_file(place, "main.cellml", content);
    const myo_status status = read_main(place, &model, &error);
    model_free(&model);
    assert_contains(error.message, cause);
    assert_contains(error.message, where);
    assert_int_equal(status, MYO_BAD_INPUT);
}

static inline void assert_refused(const scratch *place, const char *content, const char *cause)
{
    assert_refused_at(place, content, "main.cellml:2:", cause);
}

static inline const model_variable *variable_of(const ode_model *model, const char *name)
{
    const int index = model_find(model, name);
    if (index < 0)
        fail_msg("there is no %s", name);
    return &model->variables[index];
}

/* At the initial state, and a time of 2. */
static inline double leaf_at_start(leaf_kind kind, int index, const void *context)
{
    ode_model *model = (ode_model *)context;
    const model_variable *variable = &model->variables[index];
    if (variable->kind == VARIABLE_TIME)
        return 2;
    const bool is_initial = variable->kind == VARIABLE_STATE && kind == LEAF_VARIABLE;
    return expr_evaluate(&model->graph, is_initial ? variable->initial : variable->definition,
                         leaf_at_start, model);
}

static inline double value_of(ode_model *model, const char *name)
{
    return leaf_at_start(LEAF_VARIABLE, (int)(variable_of(model, name) - model->variables), model);
}

static inline double rate_of(ode_model *model, const char *name)
{
    assert_int_equal(variable_of(model, name)->kind, VARIABLE_STATE);
    return leaf_at_start(LEAF_RATE, model_find(model, name), model);
}

/* Within the rounding of a few operations. */
#define assert_close(found, expected) assert_near(found, expected, 1e-13 * fabs((double)(expected)))

#endif
