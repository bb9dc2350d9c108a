/* myoscale: a cardiac simulator from the ion channel to tissue.
 *
 * The library never prints, exits or aborts. A function that can fail returns a status and
 * writes the reason to `error`. One handle may be used by one thread at a time. */
#ifndef MYOSCALE_H
#define MYOSCALE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define MYO_API __attribute__((visibility("default")))
#else
#define MYO_API
#endif

typedef enum {
    MYO_OK,
    MYO_BAD_INPUT,   /**< the study, an argument or the output folder cannot be used */
    MYO_UNAVAILABLE, /**< this machine or build lacks what was asked for */
    MYO_IO,
    MYO_NO_MEMORY,
    MYO_DIVERGED,   /**< a state variable stopped being finite */
    MYO_INTERRUPTED /**< myo_run_interrupt was called */
} myo_status;

/** Owned by the caller and written only on failure. Pass NULL to get the status alone. */
typedef struct {
    char message[512];
} myo_error;

/* ---- Ranks: the processes of an MPI job ---- */

/** NULL is a process alone, and every function accepts it. */
typedef struct myo_ranks myo_ranks;

/** Joins the job, if a launcher such as mpirun started this process as one of several, or if the
 *  program has started MPI itself. Otherwise *out is NULL, and MPI is not even loaded. */
MYO_API myo_status myo_ranks_join(myo_ranks **out, myo_error *error);

MYO_API int myo_ranks_count(const myo_ranks *ranks);
MYO_API int myo_ranks_index(const myo_ranks *ranks);

/** Every rank calls it with its own status, and gets the failure of the lowest that has one. */
MYO_API myo_status myo_ranks_agree(myo_ranks *ranks, myo_status mine, myo_error *error);

/** Every rank calls it, once its runs are closed. It ends MPI if myo_ranks_join started that. */
MYO_API void myo_ranks_leave(myo_ranks *ranks);

/* ---- A study: what to simulate, and on which part of the machine ---- */

typedef struct myo_study myo_study;

/** Reads a study file, or makes a default study if `path` names a built-in cell model or a
 *  CellML or Myokit file. On failure *out is NULL. Keys are checked later, by myo_run_open_study.
 */
MYO_API myo_status myo_study_load(const char *path, myo_study **out, myo_error *error);

/** Reads a study from YAML text; `name` stands for the file in messages and in the report. */
MYO_API myo_status myo_study_parse(const char *yaml, const char *name, myo_study **out,
                                   myo_error *error);

/** Reads the study in the results folder of an earlier run, in order to resume that. Of its keys
 *  only "duration" can be set. Go on with myo_run_open_study, which takes the folder and checks its
 *  checkpoint, and then myo_run_resume. */
MYO_API myo_status myo_study_load_checkpoint(const char *folder, myo_study **out, myo_error *error);

/** Sets a dotted key, such as "cell.scale.IKr" or "stimuli.0.start", to a YAML value. */
MYO_API myo_status myo_study_set(myo_study *study, const char *key, const char *value,
                                 myo_error *error);

/** The most threads to use; the default is one per processor. Results do not depend on it. */
MYO_API myo_status myo_study_use_threads(myo_study *study, int threads, myo_error *error);

/** "avx512", "avx2", "neon" or "generic"; the default is the best that the processor has.
 *  Results do not depend on it. */
MYO_API myo_status myo_study_use_isa(myo_study *study, const char *isa, myo_error *error);

/** Divides the study's runs among ranks. Every rank must then make the same calls on a run, and
 *  each call that gives a status gives all the same. Results do not depend on it. */
MYO_API myo_status myo_study_use_ranks(myo_study *study, myo_ranks *ranks, myo_error *error);

/** Makes the study's runs serve myo_run_estimate alone, for a job of so many ranks that this
 *  machine need not be able to hold. Such a run cannot be started. */
MYO_API myo_status myo_study_foresee_ranks(myo_study *study, int ranks, myo_error *error);

/** Where kernels run: "cpu", which is the default, "gpu", "cuda", "opencl", or a sum such as
 *  "cpu+opencl". A device that is absent is refused, and never replaced by another. */
MYO_API myo_status myo_study_use_device(myo_study *study, const char *devices, myo_error *error);

/** Accepts NULL. */
MYO_API void myo_study_close(myo_study *study);

/* ---- A run of a study ---- */

typedef struct myo_run myo_run;

/** Checks the whole study and sizes the run, without allocating its state or writing anything.
 *  The study is not changed and may be closed. On failure *out is NULL. */
MYO_API myo_status myo_run_open_study(const myo_study *study, myo_run **out, myo_error *error);

/** myo_study_load, then myo_run_open_study. */
MYO_API myo_status myo_run_open(const char *path, myo_run **out, myo_error *error);

/** The study as YAML, with every default filled in. It lives as long as the run. */
MYO_API const char *myo_run_resolved_study(const myo_run *run);

/** Advice about a study that is valid but may surprise; NULL past the last. */
MYO_API const char *myo_run_warning(const myo_run *run, int index);

/** One line on the size of the problem, for people. */
MYO_API const char *myo_run_description(const myo_run *run);

/** What was found in a cell model's text and how it will be run, a line for each thing. NULL if
 *  the model is not read from text. */
MYO_API const char *myo_run_findings(const myo_run *run);

/** Estimates of the memory that the run needs and of the files that it writes. */
MYO_API uint64_t myo_run_memory_bytes(const myo_run *run);
MYO_API uint64_t myo_run_output_bytes(const myo_run *run);

/** What the busiest rank would need, with the study's threads. */
typedef struct {
    uint64_t memory_bytes;
    uint64_t sent_bytes, messages;       /**< in each step */
    double computing_s, communicating_s; /**< over the whole run */
} myo_estimate;

/** For a run of a study that was given myo_study_foresee_ranks. It takes about a second, in which
 *  it times some of the study's work on this machine. */
MYO_API myo_status myo_run_estimate(const myo_run *run, myo_estimate *out, myo_error *error);

/** "ms"; or "steps" for a Markov chain, which has a unit of time of its own. The calls whose names
 * or arguments say ms then count its steps. */
MYO_API const char *myo_run_time_unit(const myo_run *run);

MYO_API double myo_run_duration_ms(const myo_run *run);
MYO_API double myo_run_time_ms(const myo_run *run);

/** Allocates the state and claims `folder`, which must be missing or empty, for the results.
 *  With a NULL folder nothing is written. A run that cannot fit in memory is refused first. */
MYO_API myo_status myo_run_start(myo_run *run, const char *folder, myo_error *error);

/** In place of myo_run_start, for a study from myo_study_load_checkpoint: loads the state, and
 *  continues the folder's files from the checkpoint's time. A refusal changes no file. */
MYO_API myo_status myo_run_resume(myo_run *run, myo_error *error);

/** 1 if myo_run_resume found nothing left to do. The run then has its final state, and writes
 *  nothing. */
MYO_API int myo_run_was_complete(const myo_run *run);

/** Replaces the folder's checkpoint now, whatever the study's key `checkpoint` says. If this fails,
 *  the last checkpoint is whole. */
MYO_API myo_status myo_run_checkpoint(myo_run *run, myo_error *error);

/** Makes myo_run_advance write a checkpoint soon and go on, unless the study says `checkpoint:
 *  false`. Safe in a signal handler or other thread. */
MYO_API void myo_run_request_checkpoint(myo_run *run);

/** The time of the folder's checkpoint, or -1 if there is none. */
MYO_API double myo_run_checkpoint_ms(const myo_run *run);

/** Called from the advancing thread, several times a second. */
typedef void myo_progress(const myo_run *run, void *context);
MYO_API void myo_run_on_progress(myo_run *run, myo_progress *callback, void *context);

/** Advances by a time, rounded to whole steps (at least one, unless it is 0), but not past the
 *  study's duration; pass INFINITY for all the rest. A run that was not started is started with
 *  no folder, or resumed if it is from a checkpoint. */
MYO_API myo_status myo_run_advance(myo_run *run, double duration_ms, myo_error *error);

/** Makes myo_run_advance return MYO_INTERRUPTED soon. Safe in a signal handler or other thread. */
MYO_API void myo_run_interrupt(myo_run *run);

/** The latest value of a probe's trace column, such as "V_mV". */
MYO_API myo_status myo_run_probe(const myo_run *run, const char *probe, const char *column,
                                 double *value, myo_error *error);

/** What summary.json would hold now. Release the text with myo_free. */
MYO_API myo_status myo_run_summary(const myo_run *run, char **json, myo_error *error);

/** Writes the summary, the maps and the report for the time reached, also after an interruption
 *  or a divergence, and a checkpoint unless the run failed. The run cannot advance afterwards. */
MYO_API myo_status myo_run_finish(myo_run *run, myo_error *error);

/** Accepts NULL, so that a single clean-up path serves success and failure. */
MYO_API void myo_run_close(myo_run *run);

/* ---- A matrix product ---- */

typedef enum { MYO_AS_STORED, MYO_TRANSPOSED } myo_transpose;

/** C = alpha A B + beta C, where A is m by k and B is k by n after any transposing. Matrices are
 *  stored row by row, with lda, ldb and ldc entries from one stored row to the next. C must overlap
 *  neither factor. With beta = 0, C is not read; with alpha = 0, the factors are not. `threads` is
 *  the most to use, or 0 for the default; results do not depend on it. A failure leaves C alone. */
MYO_API myo_status myo_sgemm(myo_transpose transpose_a, myo_transpose transpose_b, int64_t m,
                             int64_t n, int64_t k, float alpha, const float *a, int64_t lda,
                             const float *b, int64_t ldb, float beta, float *c, int64_t ldc,
                             int threads, myo_error *error);

/* ---- What the library holds ---- */

MYO_API const char *myo_version(void);

/** The memory that a run could have now, within any limit set on the process. */
MYO_API uint64_t myo_available_memory_bytes(void);

/** The threads that a run uses unless told otherwise. */
MYO_API int myo_default_threads(void);

/** The instruction sets that this build and this processor share, best first; then NULL. */
MYO_API const char *myo_isa_name(int index);

/** A line for each accelerator, and for each kind that is missing a line that says why. Release the
 *  text with myo_free. */
MYO_API myo_status myo_devices_describe(char **lines, myo_error *error);

/** The built-in examples and cell models, by index from 0; NULL past the last. */
MYO_API const char *myo_example_name(int index);
MYO_API const char *myo_example_summary(int index);
MYO_API const char *myo_model_name(int index);
MYO_API const char *myo_model_summary(int index);

/** An example's study file. The text is static. */
MYO_API myo_status myo_example_study(const char *name, const char **yaml, myo_error *error);

/** The parameters, currents and states of a built-in model or a model file, as Markdown tables.
 *  Release with myo_free. */
MYO_API myo_status myo_model_describe(const char *name, char **markdown, myo_error *error);

/** Accepts NULL. */
MYO_API void myo_free(void *memory);

#ifdef __cplusplus
}
#endif

#endif
