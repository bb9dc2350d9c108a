/* The cache of compiled kernels, and what happens without a working compiler. */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cache.h"
#include "support/random_program.h"
#include "support/scratch.h"

#define cache_test(test) cmocka_unit_test_setup_teardown(test, prepare, tidy)

static scratch *place;
static program code;
static char setback[sizeof(myo_error)];
static file_path usual_temporary, usual_path;

static void set_to_path(const char *variable, const char *name)
{
    setenv(variable, scratch_path(place, name).text, 1);
}

static int prepare(void **state)
{
    if (scratch_make(state) != 0)
        return 1;
    place = *state;
    code = random_program(3, 40, false);
    set_to_path("MYOSCALE_CACHE", "cache");
    set_to_path("XDG_CACHE_HOME", "caches");
    set_to_path("HOME", "home");
    set_to_path("TMPDIR", "temporary");
    return mkdir(getenv("TMPDIR"), 0700) || unsetenv("MYOSCALE_CC") || unsetenv("CC");
}

static int tidy(void **state)
{
    program_free(&code);
    setenv("TMPDIR", usual_temporary.text, 1);
    setenv("PATH", usual_path.text, 1);
    return scratch_remove(state);
}

/* Whatever its origin, a kernel must be right. */
static kernel_origin open_and_check(void)
{
    myo_error error;
    kernel *runner;
    assert_ok(kernel_open(&code, ISA_GENERIC, &runner, &error));
    assert_true(kernel_is_exact(runner, &code, 21));
    const kernel_origin origin = kernel_origin_of(runner);
    assert_int_equal(kernel_setback(runner) != NULL, origin == KERNEL_INTERPRETED);
    (void)snprintf(setback, sizeof setback, "%s",
                   origin == KERNEL_INTERPRETED ? kernel_setback(runner) : "");
    kernel_close(runner);
    return origin;
}

static int count_files(const char *pattern, file_path *first)
{
    glob_t found = {0};
    glob(scratch_path(place, pattern).text, 0, NULL, &found);
    const int count = (int)found.gl_pathc;
    if (first && count > 0)
        assert_int_equal(file_path_printf(first, NULL, "%s", found.gl_pathv[0]), MYO_OK);
    globfree(&found);
    return count;
}

static file_path only_entry(void)
{
    file_path entry = {0};
    assert_int_equal(count_files("cache/kernels/*.so", &entry), 1);
    return entry;
}

static void assert_no_litter(void)
{
    assert_int_equal(count_files("cache/kernels/*/", NULL) + count_files("temporary/*", NULL), 0);
}

static void write_file(const char *name, const char *content, mode_t mode)
{
    myo_error error;
    assert_ok(file_write(scratch_path(place, name).text, content, strlen(content), &error));
    assert_int_equal(chmod(scratch_path(place, name).text, mode), 0);
}

static void use_compiler(const char *script)
{
    write_file("my cc", script, 0700);
    set_to_path("MYOSCALE_CC", "my cc");
}

static void digests_are_those_of_fips_180(void **state)
{
    (void)state;
    const char *const examples[][2] = {
        {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"}};
    for (int i = 0; i < COUNT_OF(examples); i++) {
        digester sum;
        digest_begin(&sum);
        digest_add(&sum, examples[i][0], strlen(examples[i][0]));
        assert_string_equal(digest_end(&sum).hex, examples[i][1]);
    }
}

static void a_kernel_is_compiled_once_into_a_private_folder(void **state)
{
    (void)state;
    const mode_t usual = umask(0);
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    umask(usual);
    assert_int_equal(open_and_check(), KERNEL_CACHED);
    struct stat entry, folder;
    assert_int_equal(stat(only_entry().text, &entry), 0);
    assert_int_equal(stat(scratch_path(place, "cache").text, &folder), 0);
    assert_int_equal((entry.st_mode | folder.st_mode) & 077, 0);
    assert_no_litter();
}

static void another_program_or_compiler_has_another_entry(void **state)
{
    (void)state;
    use_compiler("#!/bin/sh\nexec cc \"$@\"\n");
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    code.stores[code.store_count - 1].value ^= 1;
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    use_compiler("#!/bin/sh\n# upgraded\nexec cc \"$@\"\n");
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
}

static void the_cache_is_sought_in_the_documented_order(void **state)
{
    (void)state;
    const char *const places[][2] = {{"MYOSCALE_CACHE", "caches/myoscale/kernels/*.so"},
                                     {"XDG_CACHE_HOME", "home/.cache/myoscale/kernels/*.so"}};
    for (int i = 0; i < COUNT_OF(places); i++) {
        unsetenv(places[i][0]);
        assert_int_equal(open_and_check(), KERNEL_COMPILED);
        assert_int_equal(count_files(places[i][1], NULL), 1);
    }
    unsetenv("HOME");
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    assert_no_litter();
}

static void a_damaged_entry_is_rebuilt(void **state)
{
    (void)state;
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    for (int length = 0; length <= 5000; length += 5000) {
        assert_int_equal(truncate(only_entry().text, length), 0);
        assert_int_equal(open_and_check(), KERNEL_COMPILED);
    }
    const int file = open(only_entry().text, O_WRONLY);
    assert_int_equal(pwrite(file, "damage", 6, 4200), 6);
    close(file);
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    assert_int_equal(open_and_check(), KERNEL_CACHED);
}

static void nothing_that_others_can_write_is_loaded(void **state)
{
    (void)state;
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    const file_path paths[] = {only_entry(), scratch_path(place, "cache/kernels"),
                               scratch_path(place, "cache")};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        assert_int_equal(chmod(paths[i].text, 0707), 0);
        assert_int_equal(open_and_check(), KERNEL_COMPILED);
        assert_int_equal(chmod(paths[i].text, 0700), 0);
        assert_int_equal(open_and_check(), KERNEL_CACHED);
    }
    assert_no_litter();
}

static void a_cache_that_cannot_be_written_is_done_without(void **state)
{
    (void)state;
    use_compiler("#!/bin/sh\ncase $TMPDIR in */kernels/*) echo No space left; exit 1; esac\nexec "
                 "cc \"$@\"\n");
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    write_file("file", "", 0600);
    set_to_path("MYOSCALE_CACHE", "file/cache");
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    assert_no_litter();
}

static void the_cache_sheds_its_oldest_entries_and_nothing_else(void **state)
{
    (void)state;
    file_path folder, name;
    assert_true(cache_find(&folder));
    assert_int_equal(
        mkdir(scratch_path(place, "cache/kernels/myoscale-compiling-killed").text, 0700), 0);
    write_file("cache/kernels/notes.so", "", 0600);
    const char *const old[] = {"cache/kernels/myoscale-compiling-killed", "cache/kernels/notes.so"};
    for (int i = -COUNT_OF(old); i < CACHE_MAX_ENTRIES + 9; i++) {
        assert_int_equal(file_path_printf(&name, NULL, "cache/kernels/%064d.so", i), MYO_OK);
        if (i >= 0)
            write_file(name.text, "", 0600);
        const struct timespec times[] = {{100 + i}, {100 + i}};
        assert_int_equal(utimensat(AT_FDCWD,
                                   scratch_path(place, i < 0 ? old[-1 - i] : name.text).text, times,
                                   0),
                         0);
    }
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    assert_int_equal(count_files("cache/kernels/*.so", NULL), CACHE_MAX_ENTRIES + 1);
    assert_int_equal(count_files("cache/kernels/0000*000?.so", NULL), 0);
    assert_int_equal(count_files(old[1], NULL), 1);
    assert_no_litter();
}

static void without_a_working_compiler_the_program_is_interpreted(void **state)
{
    (void)state;
    const char *const scripts[][2] = {
        {"#!/bin/sh\necho note; echo 'an error: so it is' >&2; echo more; exit 1\n",
         "my cc' failed: an error: so it is"},
        {"#!/bin/sh\nkill -KILL $$\n", "my cc' failed"},
        {"#!/bin/sh\n", "cannot be loaded"},
        {"#!/no/such/shell\n", "could not be started"}};
    for (int i = 0; i < COUNT_OF(scripts); i++) {
        use_compiler(scripts[i][0]);
        assert_int_equal(open_and_check(), KERNEL_INTERPRETED);
        assert_contains(setback, scripts[i][1]);
    }
    const char *const choices[][2] = {{"none", "MYOSCALE_CC is none"},
                                      {"absent -O", "'absent -O'"},
                                      {"", "no C compiler was found"}};
    set_to_path("PATH", "temporary");
    for (int i = 0; i < COUNT_OF(choices); i++) {
        setenv("MYOSCALE_CC", choices[i][0], 1);
        assert_int_equal(open_and_check(), KERNEL_INTERPRETED);
        assert_contains(setback, choices[i][1]);
    }
    assert_no_litter();
}

static void a_compiler_may_have_a_launcher_and_flags_but_not_change_the_bits(void **state)
{
    (void)state;
    program_free(&code);
    code = random_program(5, MOST_INSTRUCTIONS, true);
    setenv("CC", " env  cc -Ofast -ffast-math", 1);
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
    setenv("CC", "env false", 1);
    assert_int_equal(open_and_check(), KERNEL_INTERPRETED);
    setenv("CC", "uninstalled-cc", 1);
    assert_int_equal(open_and_check(), KERNEL_COMPILED);
}

static void *open_on_thread(void *out)
{
    kernel_open(&code, ISA_GENERIC, out, NULL);
    return NULL;
}

/* Its exit status is how many of its two threads compiled, or more on failure. */
static pid_t start_run(void)
{
    const pid_t child = fork();
    if (child != 0)
        return child;
    kernel *runners[2] = {0};
    pthread_t second;
    if (pthread_create(&second, NULL, open_on_thread, &runners[1]) != 0)
        _exit(100);
    open_on_thread(&runners[0]);
    pthread_join(second, NULL);
    for (int i = 0; i < 2; i++)
        if (!runners[i] || kernel_setback(runners[i]) || !kernel_is_exact(runners[i], &code, 33))
            _exit(100);
    _exit((kernel_origin_of(runners[0]) == KERNEL_COMPILED) +
          (kernel_origin_of(runners[1]) == KERNEL_COMPILED));
}

static void of_runs_that_start_together_one_compiles(void **state)
{
    (void)state;
    pid_t runs[5];
    for (int i = 0; i < COUNT_OF(runs); i++)
        runs[i] = start_run();
    int compilations = 0;
    for (int i = 0; i < COUNT_OF(runs); i++) {
        int status;
        assert_int_equal(waitpid(runs[i], &status, 0), runs[i]);
        assert_true(WIFEXITED(status));
        compilations += WEXITSTATUS(status);
    }
    assert_int_equal(compilations, 1);
    assert_no_litter();
}

static void ctrl_c_while_compiling_ends_the_run_and_leaves_nothing(void **state)
{
    (void)state;
    use_compiler("#!/bin/sh\ntouch \"$TMPDIR/pass\"; kill -INT $PPID; sleep 100\n");
    const pid_t run = fork();
    if (run == 0) {
        kernel *runner;
        (void)signal(SIGINT, SIG_DFL);
        _exit((int)kernel_open(&code, ISA_GENERIC, &runner, NULL));
    }
    int status;
    assert_int_equal(waitpid(run, &status, 0), run);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    assert_no_litter();
}

int main(void)
{
    const char *temporary = getenv("TMPDIR"), *path = getenv("PATH");
    if (file_path_printf(&usual_temporary, NULL, "%s", temporary ? temporary : "/tmp") ||
        file_path_printf(&usual_path, NULL, "%s", path ? path : "/usr/bin:/bin"))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digests_are_those_of_fips_180),
        cache_test(a_kernel_is_compiled_once_into_a_private_folder),
        cache_test(another_program_or_compiler_has_another_entry),
        cache_test(the_cache_is_sought_in_the_documented_order),
        cache_test(a_damaged_entry_is_rebuilt),
        cache_test(nothing_that_others_can_write_is_loaded),
        cache_test(a_cache_that_cannot_be_written_is_done_without),
        cache_test(the_cache_sheds_its_oldest_entries_and_nothing_else),
        cache_test(without_a_working_compiler_the_program_is_interpreted),
        cache_test(a_compiler_may_have_a_launcher_and_flags_but_not_change_the_bits),
        cache_test(of_runs_that_start_together_one_compiles),
        cache_test(ctrl_c_while_compiling_ends_the_run_and_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
