/* HDF5 files under damage, a full disk, a kill and several threads. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "formats/archive.h"
#include "formats/hdf_journal.h"
#include "formats/vtkhdf.h"
#include "support/scratch.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* HDF5 1.10 loses a few hundred bytes with each header that fails its checksum. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:H5FL_\n";
}
#endif

enum { ROWS = 40, COLUMNS = 3 };

typedef struct {
    double table[ROWS][COLUMNS];
    uint64_t bits;
    bool flags[2];
    char words[16];
} sample;

static sample sample_of(int seed)
{
    sample made = {.bits = UINT64_MAX - (uint64_t)seed, .flags = {false, true}, .words = "Ca²⁺"};
    for (int i = 0; i < ROWS * COLUMNS; i++)
        made.table[i / COLUMNS][i % COLUMNS] = seed + i / 7.0;
    return made;
}

/* The table goes in two pieces, the later first, and its group is left between them. */
static void transfer(archive *file, sample *values, int split)
{
    const archive_piece pieces[] = {{ROWS, COLUMNS, split, ROWS - split},
                                    {ROWS, COLUMNS, 0, split}};
    for (int i = 0; i < COUNT_OF(pieces); i++) {
        archive_enter(file, "a/b");
        archive_table(file, ".", STORED_DOUBLE, pieces[i], values->table[pieces[i].first]);
        archive_leave(file);
    }
    ARCHIVE_VALUE(file, "bits", values->bits);
    ARCHIVE_ARRAY(file, "flags", values->flags, 2);
    const char *words = archive_text(file, "words", values->words);
    memmove(values->words, words, strlen(words) + 1);
}

static myo_status store(const char *path, int seed, myo_error *error)
{
    archive *file;
    sample values = sample_of(seed);
    TRY(archive_create(NULL, path, "0", &file, error));
    transfer(file, &values, 7);
    return archive_commit(file, error);
}

static bool holds(const char *path, int seed)
{
    archive *file;
    sample found = {0};
    const sample expected = sample_of(seed);
    if (archive_open(NULL, path, &file, NULL) != MYO_OK)
        return false;
    transfer(file, &found, 22);
    bool is_same = archive_status(file, NULL) == MYO_OK && found.bits == expected.bits &&
                   !found.flags[0] && found.flags[1] && strcmp(found.words, expected.words) == 0;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        is_same &=
            found.table[i / COLUMNS][i % COLUMNS] == expected.table[i / COLUMNS][i % COLUMNS];
    archive_close(file);
    return is_same;
}

static void another_name_shape_or_type_is_refused(void **state)
{
    myo_error error;
    const file_path path = scratch_path(*state, "a.h5");
    assert_ok(store(path.text, 1, &error));
    const struct {
        const char *name, *reason;
        int64_t rows;
    } cases[] = {{"absent", "lacks /absent", 1},
                 {"bits", "has 1 x 1 values, where the study needs 2 x 1", 2},
                 {"flags", "has 2 x 1 values, where the study needs 1 x 1", 1},
                 {"flags", "another type", 2}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        archive *file;
        double values[2];
        assert_ok(archive_open(NULL, path.text, &file, &error));
        ARCHIVE_ARRAY(file, cases[i].name, values, cases[i].rows);
        assert_int_equal(archive_status(file, &error), MYO_BAD_INPUT);
        assert_contains(error.message, cases[i].reason);
        archive_close(file);
    }
}

static void a_flip_or_a_cut_anywhere_is_refused(void **state)
{
    myo_error error;
    archive *file;
    const file_path path = scratch_path(*state, "a.h5");
    assert_ok(store(path.text, 1, &error));
    const int descriptor = open(path.text, O_RDWR);
    const int64_t length = lseek(descriptor, 0, SEEK_END);
    for (int64_t at = 0; at < length; at += at < 400 ? 1 : 5) {
        unsigned char byte;
        assert_int_equal(file_read_at(descriptor, at, &byte, 1), 0);
        const unsigned char flipped = byte ^ (unsigned char)(1 << at % 8);
        assert_int_equal(file_write_at(descriptor, at, &flipped, 1), 0);
        assert_int_equal(archive_open(NULL, path.text, &file, &error), MYO_BAD_INPUT);
        assert_int_equal(file_write_at(descriptor, at, &byte, 1), 0);
    }
    assert_true(holds(path.text, 1));
    for (int64_t end = length - 1; end >= 0; end -= end < 60 ? 1 : 13) {
        assert_int_equal(ftruncate(descriptor, end), 0);
        assert_int_equal(archive_open(NULL, path.text, &file, &error), MYO_BAD_INPUT);
        assert_contains(error.message, "is cut short");
    }
    (void)close(descriptor);
}

static void wherever_the_disk_fills_the_older_file_stays_whole(void **state)
{
    myo_error error;
    const file_path path = scratch_path(*state, "a.h5");
    assert_ok(store(path.text, 1, &error));
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    for (rlim_t room = 0;; room += 211) {
        (void)setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, before.rlim_max});
        const myo_status status = store(path.text, 2, &error);
        (void)setrlimit(RLIMIT_FSIZE, &before);
        assert_null(scratch_read(*state, "a.h5.part"));
        assert_true(holds(path.text, status == MYO_OK ? 2 : 1));
        if (status == MYO_OK)
            break;
        assert_contains(error.message, "a.h5: cannot write: File too large");
    }
}

typedef struct {
    pthread_t thread;
    file_path path;
    int seed, sound_count;
} worker;

enum { ROUNDS = 5 };

static void *store_and_read(void *context)
{
    worker *self = context;
    for (int i = self->seed; i < self->seed + ROUNDS; i++)
        self->sound_count += store(self->path.text, i, NULL) == MYO_OK && holds(self->path.text, i);
    return NULL;
}

static void threads_may_each_use_an_archive(void **state)
{
    worker workers[] = {{.path = scratch_path(*state, "a.h5"), .seed = 10},
                        {.path = scratch_path(*state, "b.h5"), .seed = 20},
                        {.path = scratch_path(*state, "c.h5"), .seed = 30}};
    for (int i = 0; i < COUNT_OF(workers); i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, store_and_read, &workers[i]), 0);
    for (int i = 0; i < COUNT_OF(workers); i++) {
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
        assert_int_equal(workers[i].sound_count, ROUNDS);
    }
}

static const frame_grid points = {{2, 2, 1}, {0}, {1, 1, 1}};

static void continue_frames(const char *path, int kept, int added)
{
    myo_error error;
    vtkhdf *series;
    assert_ok((kept > 0 ? vtkhdf_reopen : vtkhdf_create)(path, &points, &series, &error));
    for (int i = 0; i < kept; i++)
        assert_ok(vtkhdf_recall(series, i, &error));
    if (kept > 0)
        assert_ok(vtkhdf_cut(series, &error));
    const frame_array array = {"V_mV", .floats = (const float[4]){1, 2, 3, 4}};
    for (int i = kept; i < kept + added; i++)
        assert_ok(vtkhdf_add(series, i, &array, 1, &error));
    assert_ok(vtkhdf_flush(series, &error));
    vtkhdf_close(series);
}

/* The journal is made to hold the file's first blocks, which are then torn. */
static void a_journal_mends_frames_that_a_kill_left_half_changed(void **state)
{
    myo_error error;
    const file_path path = scratch_path(*state, "a.vtkhdf");
    continue_frames(path.text, 0, 150);
    hdf_file file = {.descriptor = open(path.text, O_RDWR)};
    file.length = file.settled = lseek(file.descriptor, 0, SEEK_END);
    char head[1000];
    assert_int_equal(file_read_at(file.descriptor, 0, head, sizeof head), 0);
    text_add_bytes(&file.held, &(hdf_change){0, sizeof head}, sizeof(hdf_change));
    text_add_bytes(&file.held, head, sizeof head);
    assert_int_equal(hdf_journal_write(&file), 0);
    text_free(&file.held);
    memset(head, 0, sizeof head);
    assert_int_equal(file_write_at(file.descriptor, 0, head, sizeof head), 0);
    (void)close(file.descriptor);

    continue_frames(path.text, 70, 10);
    vtkhdf *series;
    assert_ok(vtkhdf_reopen(path.text, &points, &series, &error));
    for (int i = 0; i < 80; i++)
        assert_ok(vtkhdf_recall(series, i, &error));
    assert_int_equal(vtkhdf_recall(series, 80, &error), MYO_BAD_INPUT);
    assert_contains(error.message, "lacks the frame at 80 ms");
    vtkhdf_close(series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(another_name_shape_or_type_is_refused),
        scratch_test(a_flip_or_a_cut_anywhere_is_refused),
        scratch_test(wherever_the_disk_fills_the_older_file_stays_whole),
        scratch_test(threads_may_each_use_an_archive),
        scratch_test(a_journal_mends_frames_that_a_kill_left_half_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
