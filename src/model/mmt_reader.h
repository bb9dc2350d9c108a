/* What the parts of the .mmt reader share. A first pass declares the names and notes where each
 * expression lies; a second builds the expressions, so that the order in the file is free.
 *
 * The first failure is remembered, and from then on the text seems to have ended. */
#ifndef MODEL_MMT_READER_H
#define MODEL_MMT_READER_H

#include "model/model.h"

enum {
    MMT_MAX_FUNCTIONS = 200,
    MMT_MAX_PARAMETERS = 32,
    MMT_MAX_ARGUMENTS = 10000 /* of all the calls that are open at once */
};

typedef enum { TOKEN_END, TOKEN_NEWLINE, TOKEN_NAME, TOKEN_NUMBER, TOKEN_SYMBOL } mmt_token_kind;

/* It is also a place to resume from. A name includes its dots. */
typedef struct {
    mmt_token_kind kind;
    const char *start;
    int length, line;
    int brackets; /* round ones that are open after it */
} mmt_token;

/* An expression, from its first token up to the one after its last. */
typedef struct {
    mmt_token first;
    const char *end;
} mmt_span;

typedef struct {
    mmt_token name, parameters[MMT_MAX_PARAMETERS];
    int parameter_count;
    mmt_span body;
} mmt_function;

typedef struct {
    mmt_token state;
    mmt_span value;
} mmt_initial;

/* What the names in an expression mean. Zero allows only "component.variable". */
typedef struct {
    const char *variable; /* whose equation it is */
    const mmt_function *function;
    const expr *arguments; /* of the function */
} mmt_scope;

typedef struct {
    ode_model *model;
    myo_status status;
    myo_error *error;
    mmt_token token;
    int64_t effort; /* about the bytes looked at, which expanding functions multiplies */

    mmt_span equations[MODEL_MAX_VARIABLES];
    mmt_initial initials[MODEL_MAX_STATES];
    mmt_function functions[MMT_MAX_FUNCTIONS];
    int initial_count, function_count;

    /* Tables of names. An alias is "component.alias", and is defined by what it stands for. */
    ode_model components, terms, aliases;
    mmt_token alias_targets[MODEL_MAX_VARIABLES];

    mmt_scope scope;
    int depth;
    expr arguments[MMT_MAX_ARGUMENTS];
    int argument_count;
} mmt_reader;

typedef struct {
    char text[2 * MODEL_MAX_NAME + 2];
} mmt_name;

/* mmt_scan.c */

void mmt_begin(mmt_reader *reader, const char *source);

/* Returns the token that it steps over. */
mmt_token mmt_next(mmt_reader *reader);
void mmt_resume(mmt_reader *reader, mmt_token token);

bool mmt_is(mmt_token token, const char *spelling);
bool mmt_accept(mmt_reader *reader, const char *spelling);
void mmt_expect(mmt_reader *reader, const char *spelling);
void mmt_expect_line_end(mmt_reader *reader);

/* A number with an optional sign. */
double mmt_expect_number(mmt_reader *reader, const char *wanted);

/* The token's text, after "SCOPE." unless the scope is NULL. */
mmt_name mmt_name_of(const char *scope, mmt_token token);

/* Of the line that begins with the present token, with a tab stop at every eighth column. */
int mmt_indent(const mmt_reader *reader);

/* At the colon of a meta data entry: returns its text, and goes to the end of the line. */
mmt_token mmt_meta_text(mmt_reader *reader);

void mmt_check(mmt_reader *reader, myo_status status);
void mmt_fail(mmt_reader *reader, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void mmt_unexpected(mmt_reader *reader, const char *wanted);

/* mmt_sections.c: the first pass. */
void mmt_sections(mmt_reader *reader);

/* mmt_expression.c */

bool mmt_is_built_in(mmt_token function);
expr mmt_expression(mmt_reader *reader);
mmt_span mmt_skip_expression(mmt_reader *reader);
expr mmt_build(mmt_reader *reader, mmt_span span, mmt_scope scope);

/* mmt_names.c */

/* The leaf of the variable that the name means in the present scope, or a function's argument. */
expr mmt_resolve(mmt_reader *reader, mmt_token name);

/* mmt_unit.c: at the opening square bracket. */
model_unit mmt_unit(mmt_reader *reader);

/* mmt_protocol.c: at the first row. */
void mmt_protocol(mmt_reader *reader);

#endif
