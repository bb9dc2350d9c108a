#include "study/catalogue.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/nearest.h"
#include "base/number.h"
#include "device/device_set.h"
#include "dyad/dyad.h"
#include "fdtd/fdtd.h"
#include "ionic/ionic.h"
#include "markov/markov.h"
#include "model/embedded.h"
#include "sparks/sparks.h"
#include "study/checkpoint.h"
#include "study/reference.h"
#include "study/study.h"
#include "tissue/tissue.h"

static const solver_kind *const solvers[] = {&cell_solver, &tissue_solver, &sparks_solver,
                                             &markov_solver, &fdtd_solver};

enum { MOST_EMBEDDED = 62 };

static const cell_model *built_in_models[MOST_EMBEDDED + 2] = {&dyad_model};

static void list_embedded_models(void)
{
    static cell_model embedded[MOST_EMBEDDED];
    for (int i = 0; i < embedded_model_count && i < MOST_EMBEDDED; i++) {
        embedded[i] = ionic_built_in(i);
        built_in_models[i + 1] = &embedded[i];
    }
}

const cell_model *const *catalogue_models(void)
{
    static pthread_once_t listed = PTHREAD_ONCE_INIT;
    (void)pthread_once(&listed, list_embedded_models);
    return built_in_models;
}

const cell_model *catalogue_model(const char *name)
{
    for (const cell_model *const *model = catalogue_models(); *model; model++)
        if (strcmp(name, (*model)->name) == 0)
            return *model;
    return NULL;
}

static myo_status refuse_kind(const doc_node *root, const doc_node *key, myo_error *error)
{
    char names[128] = "";
    for (int i = 0; i < COUNT_OF(solvers); i++) {
        const size_t length = strlen(names);
        portable_snprintf(names + length, sizeof names - length, "%s%s",
                          i == 0                      ? ""
                          : i + 1 < COUNT_OF(solvers) ? ", "
                                                      : " or ",
                          solvers[i]->name);
    }
    if (key)
        return DOC_FAIL(key, error, "is %.80s, which this version does not have; it must be %s",
                        doc_text(key), names);
    for (int i = 0; i < doc_count(root); i++)
        if (nearest_match(nearest_among(doc_key(doc_at(root, i)), (const char *[]){"kind", NULL})))
            return DOC_FAIL(doc_at(root, i), error, "is an unknown key; did you mean kind?");
    return DOC_FAIL(root, error, "lacks the key kind, which must be %s", names);
}

myo_status catalogue_solver(doc_node *root, const solver_kind **out, myo_error *error)
{
    doc_node *key = doc_find(root, "kind");
    const char *name = "";
    if (key)
        TRY(key_read_value(key, &(key_spec){.type = KEY_TEXT}, &name, error));
    for (int i = 0; i < COUNT_OF(solvers); i++)
        if (strcasecmp(name, solvers[i]->name) == 0) {
            *out = solvers[i];
            return MYO_OK;
        }
    return refuse_kind(root, key, error);
}

void study_describe_keys(const char *kind, text *out)
{
    for (int i = 0; i < COUNT_OF(solvers); i++)
        if (solvers[i]->describe && strcmp(solvers[i]->name, kind) == 0)
            solvers[i]->describe(out);
    if (strcmp(kind, tissue_solver.name) == 0)
        checkpoint_describe_keys(out);
}

static const cell_model *model_at(int index)
{
    return index >= 0 && index < COUNT_OF(built_in_models) ? catalogue_models()[index] : NULL;
}

const char *myo_model_name(int index)
{
    return model_at(index) ? model_at(index)->name : NULL;
}

const char *myo_model_summary(int index)
{
    return model_at(index) ? model_at(index)->summary : NULL;
}

myo_status myo_model_describe(const char *name, char **markdown, myo_error *error)
{
    REQUIRE(markdown, error);
    *markdown = NULL;
    REQUIRE(name, error);
    const cell_model *model = catalogue_model(name);
    if (!model && !strpbrk(name, "./") && !ionic_is_model_file(name)) {
        nearest search = {name};
        for (int i = 0; model_at(i); i++)
            nearest_offer(&search, model_at(i)->name);
        return FAIL(error, MYO_BAD_INPUT, "there is no cell model %.80s; the nearest is %s", name,
                    search.name);
    }
    text out = {0};
    myo_status status = MYO_OK;
    if (model && model->describe)
        model->describe(&out);
    else
        status = ionic_describe(name, &out, error);
    if (status == MYO_OK)
        status = text_release(&out, markdown, error);
    text_free(&out);
    return status;
}

const char *myo_isa_name(int index)
{
    for (int isa = 0, found = 0; isa < ISA_COUNT; isa++)
        if (isa_is_available((lane_isa)isa) && found++ == index)
            return isa_name((lane_isa)isa);
    return NULL;
}

myo_status myo_devices_describe(char **lines, myo_error *error)
{
    REQUIRE(lines, error);
    text out = {0};
    device_set_describe_all(&out);
    return text_release(&out, lines, error);
}

const char *myo_version(void)
{
    return MYO_VERSION;
}

uint64_t myo_available_memory_bytes(void)
{
    return memory_available_bytes();
}

void myo_free(void *memory)
{
    free(memory);
}
