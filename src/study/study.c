#include "study/study.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "device/device_set.h"
#include "ionic/ionic.h"
#include "markov/chain_file.h"
#include "study/catalogue.h"

/* Takes over the document. */
static myo_status make_study(document *doc, myo_study **out, myo_error *error)
{
    *out = malloc(sizeof **out);
    if (!*out) {
        document_free(doc);
        return FAIL_NO_MEMORY(error);
    }
    **out =
        (myo_study){doc, {.threads = myo_default_threads(), .isa = isa_best()}, catalogue_models()};
    return MYO_OK;
}

myo_status myo_study_parse(const char *yaml, const char *name, myo_study **out, myo_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(yaml, error);
    document *doc;
    TRY(document_parse(yaml, name ? name : "study", &doc, error));
    return make_study(doc, out, error);
}

static myo_status make_one_beat(const cell_model *model, myo_study **out, myo_error *error)
{
    text yaml = {0};
    text_printf(&yaml,
                "kind: cell\nduration: 500 ms\ncell:\n  model: %s\nstimuli:\n  - start: 50 ms\n",
                model->name);
    myo_status status = text_status(&yaml, error);
    if (status == MYO_OK)
        status = myo_study_parse(text_string(&yaml), model->name, out, error);
    text_free(&yaml);
    return status;
}

/* `path` is what the user gave, and `name` how a study in its folder would name it, under two keys.
 */
static myo_status make_study_naming(const char *yaml, const char *const *keys, const char *path,
                                    const char *name, myo_study **out, myo_error *error)
{
    myo_study *study;
    TRY(myo_study_parse(yaml, path, &study, error));
    doc_node *key = doc_find(doc_find(document_root(study->document), keys[0]), keys[1]);
    const myo_status status = doc_replace_text(key, name, error);
    if (status == MYO_OK)
        *out = study;
    else
        myo_study_close(study);
    return status;
}

static myo_status make_five_beats(const char *path, const char *model, myo_study **out,
                                  myo_error *error)
{
    TRY(make_study_naming("{kind: cell, cell: {model: unnamed}}", (const char *[]){"cell", "model"},
                          path, model, out, error));
    (*out)->lasts_five_beats = true;
    return MYO_OK;
}

static myo_status make_chain_study(const char *path, const char *file, myo_study **out,
                                   myo_error *error)
{
    return make_study_naming("{kind: markov, chain: {file: unnamed}}",
                             (const char *[]){"chain", "file"}, path, file, out, error);
}

/* A cell model or a chain, which runs with the defaults. */
static myo_status load_bare_file(const char *path, bool is_chain, myo_study **out, myo_error *error)
{
    if (access(path, R_OK) != 0)
        return FAIL(error, MYO_BAD_INPUT, "%.300s: cannot be read: %s", path, strerror(errno));
    const char *slash = strrchr(path, '/');
    file_path beside;
    TRY(file_path_printf(&beside, error, "./%s", slash ? slash + 1 : path));
    return (is_chain ? make_chain_study : make_five_beats)(path, beside.text, out, error);
}

myo_status myo_study_load(const char *path, myo_study **out, myo_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(path, error);
    /* A file of the model's name wins. A folder does not: it may hold an earlier run's results. */
    struct stat found;
    const cell_model *model = catalogue_model(path);
    if (model && (stat(path, &found) != 0 || !S_ISREG(found.st_mode)))
        return model->load ? make_five_beats(path, path, out, error)
                           : make_one_beat(model, out, error);
    if (ionic_is_model_file(path))
        return load_bare_file(path, false, out, error);
    if (chain_is_file(path))
        return load_bare_file(path, true, out, error);
    document *doc;
    TRY(document_load(path, &doc, error));
    return make_study(doc, out, error);
}

myo_status myo_study_load_checkpoint(const char *folder, myo_study **out, myo_error *error)
{
    REQUIRE(out, error);
    *out = NULL;
    REQUIRE(folder, error);
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    struct stat found;
    if (stat(folder, &found) != 0)
        return FAIL(error, MYO_BAD_INPUT, "%.300s: cannot be resumed: %s", folder, strerror(errno));
    if (!S_ISDIR(found.st_mode))
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s is a file; to resume a run, give its results folder", folder);
    file_path path;
    TRY(file_path_printf(&path, error, "%.*s/study.yaml", (int)length, folder));
    if (access(path.text, F_OK) != 0 && errno == ENOENT)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.300s is not the results folder of a run: it has no study.yaml", folder);
    document *doc;
    TRY(document_load(path.text, &doc, error));
    TRY(make_study(doc, out, error));
    if (((*out)->resumed_folder = strndup(folder, length)))
        return MYO_OK;
    myo_study_close(*out);
    *out = NULL;
    return FAIL_NO_MEMORY(error);
}

/* Reads the model in a copy of the document, as its warnings are given when the run reads it. */
static myo_status find_five_beats_ms(const document *doc, double *duration_ms, myo_error *error)
{
    document *scratch;
    TRY(document_copy(doc, &scratch, error));
    doc_node *cell = doc_find(document_root(scratch), "cell");
    /* The run meets any fault again, and reports it in its place among the other keys. */
    *duration_ms = 5000;
    if (doc_find(cell, "model"))
        (void)ionic_five_beats_ms(cell, duration_ms, NULL);
    document_free(scratch);
    return MYO_OK;
}

myo_status study_copy_document(const myo_study *study, document **out, myo_error *error)
{
    TRY(document_copy(study->document, out, error));
    doc_node *root = document_root(*out);
    if (!study->lasts_five_beats || doc_find(root, "duration"))
        return MYO_OK;
    double duration_ms;
    TRY(find_five_beats_ms(*out, &duration_ms, error));
    return timeline_default(root, "duration", duration_ms, error);
}

myo_status myo_study_set(myo_study *study, const char *key, const char *value, myo_error *error)
{
    REQUIRE(study, error);
    REQUIRE(key, error);
    REQUIRE(value, error);
    if (study->resumed_folder && strcmp(key, "duration") != 0)
        return FAIL(error, MYO_BAD_INPUT,
                    "%.100s cannot change when a run is resumed, as its results would mix two "
                    "studies; only duration can. For other settings, begin a new study with "
                    "`start_from: %.200s`",
                    key, study->resumed_folder);
    return document_set(study->document, key, value, error);
}

int myo_default_threads(void)
{
    const int threads = team_default_threads();
    return threads < MAX_THREADS ? threads : MAX_THREADS;
}

myo_status myo_study_use_threads(myo_study *study, int threads, myo_error *error)
{
    REQUIRE(study, error);
    if (threads < 1 || threads > MAX_THREADS)
        return FAIL(error, MYO_BAD_INPUT, "the number of threads is %d; it must be from 1 to %d",
                    threads, MAX_THREADS);
    study->machine.threads = threads;
    study->has_given_threads = true;
    return MYO_OK;
}

myo_status myo_study_use_ranks(myo_study *study, myo_ranks *ranks, myo_error *error)
{
    REQUIRE(study, error);
    study->machine.ranks = ranks;
    const double share = getenv("OMP_NUM_THREADS") ? 1 : ranks_processor_share(ranks);
    if (!study->has_given_threads)
        study->machine.threads = (int)fmax(1, myo_default_threads() * share + 1e-6);
    return MYO_OK;
}

myo_status myo_study_foresee_ranks(myo_study *study, int ranks, myo_error *error)
{
    enum { MAX_RANKS = 1 << 20 };
    REQUIRE(study, error);
    if (ranks < 1 || ranks > MAX_RANKS)
        return FAIL(error, MYO_BAD_INPUT, "the number of ranks is %d; it must be from 1 to %d",
                    ranks, MAX_RANKS);
    study->foreseen_ranks = ranks;
    return MYO_OK;
}

myo_status myo_study_use_isa(myo_study *study, const char *isa, myo_error *error)
{
    REQUIRE(study, error);
    REQUIRE(isa, error);
    lane_isa chosen;
    TRY(isa_from_name(isa, &chosen, error));
    study->machine.isa = chosen;
    return MYO_OK;
}

myo_status myo_study_use_device(myo_study *study, const char *devices, myo_error *error)
{
    REQUIRE(study, error);
    REQUIRE(devices, error);
    TRY(device_set_check_names(devices, error));
    char *names = strdup(devices);
    if (!names)
        return FAIL_NO_MEMORY(error);
    free(study->device_names);
    study->device_names = names;
    return MYO_OK;
}

void myo_study_close(myo_study *study)
{
    if (!study)
        return;
    document_free(study->document);
    free(study->resumed_folder);
    free(study->device_names);
    free(study);
}

machine *study_machine(myo_study *study)
{
    return &study->machine;
}

void study_use_models(myo_study *study, const cell_model *const *models)
{
    study->models = models;
}
