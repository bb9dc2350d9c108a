#include "kernel/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/stops.h"

static const char BLANKS[] = " \t\r\n";

/* They follow the user's own, and so overrule any that would change the rounding. */
static const char FLAGS[] =
    "-std=c11 -D_GNU_SOURCE " MYO_KERNEL_FLAGS " -fno-fast-math -ffp-contract=off -fno-math-errno"
    " -fPIC -fvisibility=default -shared -nostartfiles -pipe -w";

static const char *const ISA_FLAGS[ISA_COUNT] = {[ISA_AVX512] = "-DLANE_AVX512 " MYO_FLAGS_AVX512,
                                                 [ISA_AVX2] = "-DLANE_AVX2 " MYO_FLAGS_AVX2,
                                                 [ISA_NEON] = "-DLANE_NEON",
                                                 [ISA_GENERIC] = "-DLANE_GENERIC"};

static bool is_executable(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) && access(path, X_OK) == 0;
}

/* As a shell would, but never in a folder that PATH names relative to the current one, where a
 * downloaded model may have company. */
static bool find_executable(const char *name, file_path *out)
{
    if (strchr(name, '/'))
        return file_path_printf(out, NULL, "%s", name) == MYO_OK && is_executable(name);
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/usr/bin:/bin"; *at; at += *at == ':') {
        const int length = (int)strcspn(at, ":");
        if (*at == '/' && file_path_printf(out, NULL, "%.*s/%s", length, at, name) == MYO_OK &&
            is_executable(out->text))
            return true;
        at += length;
    }
    return false;
}

/* A command is split at blanks, unless all of it names a file. */
static bool take_command(const char *command, lane_isa isa, toolchain *out)
{
    if (!command || !command[strspn(command, BLANKS)] ||
        file_path_printf(&out->line, NULL, "%s %s %s", command, FLAGS, ISA_FLAGS[isa]) != MYO_OK)
        return false;
    char *rest = out->line.text;
    out->word_count = 0;
    if (find_executable(command, &out->executable)) {
        out->words[out->word_count++] = rest;
        rest += strlen(command);
        *rest++ = '\0';
    }
    for (char *word; (word = strsep(&rest, BLANKS));) {
        if (out->word_count == TOOLCHAIN_MAX_WORDS)
            return false;
        if (*word)
            out->words[out->word_count++] = word;
    }
    return out->word_count > 0 && find_executable(out->words[0], &out->executable);
}

myo_status toolchain_permit(myo_error *error)
{
    const char *chosen = getenv("MYOSCALE_CC");
    if (chosen && strcmp(chosen, "none") == 0)
        return FAIL(error, MYO_UNAVAILABLE, "MYOSCALE_CC is none");
    return MYO_OK;
}

myo_status toolchain_find(lane_isa isa, toolchain *out, myo_error *error)
{
    const char *chosen = getenv("MYOSCALE_CC");
    if (chosen && *chosen)
        return take_command(chosen, isa, out)
                   ? MYO_OK
                   : FAIL(error, MYO_UNAVAILABLE,
                          "the C compiler '%.200s' that MYOSCALE_CC names was not found", chosen);
    const char *const commands[] = {getenv("CC"), "cc", "gcc", "clang"};
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (take_command(commands[i], isa, out))
            return MYO_OK;
    return FAIL(error, MYO_UNAVAILABLE, "no C compiler was found");
}

void toolchain_identify(const toolchain *tools, digester *sum)
{
    for (int i = 0; i < tools->word_count; i++) {
        digest_add_string(sum, tools->words[i]);
        /* Any word may be the compiler, as in "ccache gcc". An upgrade changes its file. */
        file_path path;
        struct stat found;
        if (tools->words[i][0] != '-' && find_executable(tools->words[i], &path) &&
            stat(path.text, &found) == 0) {
            digest_add_string(sum, path.text);
            digest_add(sum, &found.st_size, sizeof found.st_size);
            digest_add(sum, &found.st_mtime, sizeof found.st_mtime);
        }
    }
    for (int i = 0; i < lane_header_count; i++)
        digest_add_string(sum, lane_headers[i].source);
}

static myo_status write_sources(const char *source, const char *folder, file_path *path,
                                myo_error *error)
{
    TRY(file_path_printf(path, error, "%s/lane", folder));
    TRY(file_make_folder(path->text, error));
    for (const lane_header *header = lane_headers; header->name; header++) {
        TRY(file_path_printf(path, error, "%s/lane/%s.h", folder, header->name));
        TRY(file_write(path->text, header->source, strlen(header->source), error));
    }
    TRY(file_path_printf(path, error, "%s/kernel.c", folder));
    return file_write(path->text, source, strlen(source), error);
}

/* This process's, with `setting` in place of its namesake. The caller frees the list. */
static char **environment_with(char *setting)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **list = calloc(count + 2, sizeof *list);
    if (!list)
        return NULL;
    list[0] = setting;
    for (size_t i = 0, kept = 1; i < count; i++)
        if (strncmp(environ[i], setting, strcspn(setting, "=") + 1) != 0)
            list[kept++] = environ[i];
    return list;
}

/* In a process group of its own, so that its passes can be ended with it. Returns an errno. */
static int start(const char *executable, char **words, char **environment, const char *log_path,
                 pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t settings;
    sigset_t none;
    sigemptyset(&none);
    if (!environment || posix_spawn_file_actions_init(&files) != 0)
        return ENOMEM;
    int cause = ENOMEM;
    if (posix_spawnattr_init(&settings) == 0) {
        if (!posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
            !posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_path, O_WRONLY | O_CREAT,
                                              0600) &&
            !posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) &&
            !posix_spawnattr_setsigmask(&settings, &none) &&
            !posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP))
            cause = posix_spawn(child, executable, &files, &settings, words, environment);
        posix_spawnattr_destroy(&settings);
    }
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* A program that ignores SIGCHLD never learns the status; its library is judged by loading it. */
static bool succeeds(pid_t child, const sigset_t *stops)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0)
        if (stops_pause(stops))
            kill(-child, SIGKILL);
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/* Quotes the first line that speaks of an error, or else the last. */
static myo_status fail_with_log(const char *name, const char *log_path, myo_error *error)
{
    char line[300] = "";
    FILE *stream = fopen(log_path, "re");
    while (stream && fgets(line, sizeof line, stream) && !strstr(line, "error"))
        continue;
    if (stream)
        (void)fclose(stream);
    line[strcspn(line, "\r\n")] = '\0';
    for (char *at = line; *at; at++)
        *at = (unsigned char)*at < ' ' ? ' ' : *at;
    return FAIL(error, MYO_UNAVAILABLE, "the C compiler '%.150s' failed%s%s", name,
                *line ? ": " : "", line);
}

myo_status toolchain_compile(const toolchain *tools, const char *source, const char *folder,
                             const char *library, const sigset_t *stops, myo_error *error)
{
    file_path source_path, log_path, temporary;
    TRY(write_sources(source, folder, &source_path, error));
    TRY(file_path_printf(&log_path, error, "%s/log", folder));
    TRY(file_path_printf(&temporary, error, "TMPDIR=%s", folder));

    char *const files[] = {"-I", (char *)folder, source_path.text, "-o", (char *)library, "-lm",
                           NULL};
    char *words[TOOLCHAIN_MAX_WORDS + COUNT_OF(files)];
    memcpy(words, tools->words, (size_t)tools->word_count * sizeof *words);
    memcpy(words + tools->word_count, files, sizeof files);

    pid_t child = 0;
    char **environment = environment_with(temporary.text);
    const int cause = start(tools->executable.text, words, environment, log_path.text, &child);
    free(environment);
    if (cause)
        return FAIL(error, MYO_UNAVAILABLE, "the C compiler '%.150s' could not be started: %s",
                    words[0], strerror(cause));
    return succeeds(child, stops) ? MYO_OK : fail_with_log(words[0], log_path.text, error);
}
