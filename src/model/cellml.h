/* What the parts of the CellML reader share. Files are loaded, their components are instantiated
 * and connected, and then each set of connected variables becomes one variable of the model. */
#ifndef MODEL_CELLML_H
#define MODEL_CELLML_H

#include <sys/types.h>

#include "model/cellml_xml.h"

enum {
    CELLML_MAX_FILES = 1000,
    CELLML_MAX_COMPONENTS = MODEL_MAX_VARIABLES,
    CELLML_MAX_DECLARED = 10 * MODEL_MAX_VARIABLES, /* variables, before connections merge them */
    CELLML_MAX_EXPANDED_BYTES = 8 * MODEL_MAX_FILE_BYTES /* counting a file for each instance */
};

typedef struct cellml_file cellml_file;
struct cellml_file {
    const char *path;
    xml_tree tree;
    size_t length;
    dev_t device;
    ino_t inode;
    bool is_loading;
    cellml_file *next;
};

/* One use of a file. */
typedef struct cellml_instance cellml_instance;
struct cellml_instance {
    const cellml_file *file;
    cellml_instance *next;
    const cellml_instance *importer;
};

typedef struct cellml_component cellml_component;
struct cellml_component {
    const char *name;
    const xml_element *element;
    const cellml_file *file;
    bool has_maths;
    cellml_component *next;
};

typedef struct {
    model_unit si;
    double new_bases; /* a sum over base units that SI lacks, of power times a hash of the name */
    double zero_K;    /* of Celsius */
    double offset;    /* as the file states it */
} cellml_unit;

/* to = factor * from + shift */
typedef struct {
    double factor, shift;
} cellml_conversion;

typedef struct cellml_equation cellml_equation;

typedef struct cellml_variable cellml_variable;
struct cellml_variable {
    const char *name;
    const xml_element *element;
    const cellml_component *component;
    bool is_input; /* by its interface, which may be wrong */
    cellml_unit unit;
    cellml_variable *next, *joined; /* `joined` leads to the head of a connected set */

    /* Of the whole set, in its head. */
    const cellml_variable *owner;       /* whose name and unit the model's variable has */
    const cellml_variable *initialised; /* whose initial value counts */
    const cellml_equation *equation;
    int claims; /* equations that could define it */
    int index;  /* in the model */
};

/* What a name may stand for, and in what scope. */
typedef enum {
    NAME_UNITS,     /* in a <model> or <component>: the element that defines or imports them */
    NAME_COMPONENT, /* in a file: likewise */
    NAME_PARENT,    /* in a file: a <component_ref> with encapsulated children */
    NAME_ID,        /* in a file: a term that annotates it */
    NAME_INCLUDED,  /* in an instance: a cellml_component */
    NAME_VARIABLE,  /* in a cellml_component: a cellml_variable */
    NAME_TERM,      /* in the model: itself, once a variable has it */

    /* With the empty name. */
    NAME_SOURCE,   /* of an <import>: a cellml_file */
    NAME_INSTANCE, /* of an <import>: a cellml_instance for each that imports */
    NAME_MEANING   /* of a <units>: a cellml_unit */
} cellml_name_kind;

typedef struct cellml_entry cellml_entry;
struct cellml_entry {
    const void *scope;
    cellml_name_kind kind;
    const char *name;
    const void *value;
    cellml_entry *earlier; /* another value of the same name */
    cellml_entry *next;
};

typedef struct cellml_block cellml_block;

typedef struct {
    ode_model *model;
    myo_error *error;

    cellml_block *blocks;
    cellml_entry **buckets;

    cellml_file *files;
    int file_count;
    size_t loaded_bytes, expanded_bytes;

    cellml_instance *instances;
    cellml_component *components, *last_component;
    cellml_variable *variables, *last_variable;
    int component_count, variable_count;

    cellml_equation *equations, *last_equation;
    cellml_variable *time; /* the head of its set */
} cellml_reader;

/* cellml_names.c */

/* Zeroed room that lasts until cellml_free_blocks, or NULL. */
void *cellml_allocate(cellml_reader *reader, size_t size);
void cellml_free_blocks(cellml_reader *reader);

/* The name is not copied. */
myo_status cellml_enter(cellml_reader *reader, const void *scope, cellml_name_kind kind,
                        const char *name, const void *value);

/* The latest entry of the name, and its value; NULL if there is none. */
const cellml_entry *cellml_entries(const cellml_reader *reader, const void *scope,
                                   cellml_name_kind kind, const char *name);
void *cellml_find(const cellml_reader *reader, const void *scope, cellml_name_kind kind,
                  const char *name);

uint64_t cellml_hash(const char *name);
bool cellml_is_identifier(const char *name);

/* The element's `name`, which must be an identifier. */
myo_status cellml_name_of(const xml_element *element, const char **name, myo_error *error);

/* Whether it is in a namespace of CellML, and whether it is also called `name`. */
bool cellml_is_own(const xml_element *element);
bool cellml_is(const xml_element *element, const char *name);

/* cellml_files.c */

/* Loads a file and all that it imports, and enters the names that they define. */
myo_status cellml_load(cellml_reader *reader, const char *path, const cellml_file **out);

/* cellml_units.c */

/* The units called `name`, as seen from the element. */
myo_status cellml_unit_named(cellml_reader *reader, const xml_element *user, const char *name,
                             cellml_unit *out);

/* The factor is 0 if there is none. */
cellml_conversion cellml_convert(const cellml_unit *from, const cellml_unit *to);

/* Not stated, if a model_unit cannot hold it. */
model_unit cellml_model_unit(const cellml_unit *unit);

/* cellml_components.c */

/* Lists the components and variables of a file with its imports, and connects them. */
myo_status cellml_instantiate(cellml_reader *reader, const cellml_file *file);

cellml_variable *cellml_head(cellml_variable *variable);

myo_status cellml_variable_named(const cellml_reader *reader, const cellml_component *component,
                                 const char *name, model_place place, cellml_variable **out);

/* cellml_equations.c */

/* Finds the variable of time, and gives each equation to the set that it defines. */
myo_status cellml_assign_equations(cellml_reader *reader);

/* Once every set has its index: fills in the kinds and definitions that equations give. */
myo_status cellml_read_equations(cellml_reader *reader);

/* The model's variable, in the unit of one of its aliases. */
expr cellml_value(cellml_reader *reader, cellml_variable *alias);
expr cellml_converted(expr_graph *graph, expr value, const cellml_unit *from,
                      const cellml_unit *to);

/* cellml_terms.c */

myo_status cellml_enter_annotations(cellml_reader *reader, const cellml_file *file);
myo_status cellml_give_terms(cellml_reader *reader);

#endif
