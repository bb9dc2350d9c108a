#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/file.h"

enum { KIB = 1024 };

/* Where one version of control groups keeps its accounts. */
typedef struct {
    const char *controller; /* as /proc/self/cgroup shows it */
    const char *mount, *limit, *usage;
    const char *file_cache[2]; /* in memory.stat: counted as used, but given up on demand */
} cgroup_files;

static const cgroup_files cgroup_versions[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current", {"inactive_file ", "active_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_inactive_file ", "total_active_file "}},
};

static uint64_t left_over(uint64_t limit, uint64_t used)
{
    return limit - lesser_unsigned(limit, used);
}

/* Copies what follows `label` on the first line that has it: at its start, unless `anywhere`. */
static bool read_after(const char *folder, const char *name, const char *label, bool anywhere,
                       file_path *rest)
{
    file_path path;
    if (file_path_printf(&path, NULL, "%s/%s", folder, name) != MYO_OK)
        return false;
    FILE *file = fopen(path.text, "re");
    if (!file)
        return false;
    bool found = false;
    char line[FILE_PATH_SIZE];
    while (!found && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *at = strstr(line, label);
        if (at && (anywhere || at == line))
            found = file_path_printf(rest, NULL, "%s", at + strlen(label)) == MYO_OK;
    }
    (void)fclose(file);
    return found;
}

static uint64_t read_number(const char *folder, const char *name, const char *label,
                            uint64_t if_absent)
{
    file_path rest;
    if (!read_after(folder, name, label, false, &rest))
        return if_absent;
    char *end;
    const uint64_t number = strtoull(rest.text, &end, 10);
    return end == rest.text ? if_absent : number;
}

static uint64_t left_in_group(const char *folder, const cgroup_files *files)
{
    uint64_t used = read_number(folder, files->usage, "", 0);
    for (int i = 0; i < COUNT_OF(files->file_cache); i++)
        used = left_over(used, read_number(folder, "memory.stat", files->file_cache[i], 0));
    return left_over(read_number(folder, files->limit, "", UINT64_MAX), used);
}

/* A limit on any enclosing group binds too. A container often sees only the outermost. */
static uint64_t left_in_groups(const char *root, const cgroup_files *files)
{
    file_path group, folder;
    uint64_t left = UINT64_MAX;
    if (!read_after(root, "proc/self/cgroup", files->controller, true, &group))
        return left;
    for (char *end = group.text + strlen(group.text); end; end = strrchr(group.text, '/')) {
        *end = '\0';
        if (file_path_printf(&folder, NULL, "%s%s%s", root, files->mount, group.text) == MYO_OK)
            left = lesser_unsigned(left, left_in_group(folder.text, files));
    }
    return left;
}

static uint64_t left_under_limit(const char *root, int resource, const char *usage_label)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return left_over(limit.rlim_cur, KIB * read_number(root, "proc/self/status", usage_label, 0));
}

uint64_t memory_available_under(const char *root)
{
    const uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t left = KIB * read_number(root, "proc/meminfo", "MemAvailable:", installed / KIB);
    for (int i = 0; i < COUNT_OF(cgroup_versions); i++)
        left = lesser_unsigned(left, left_in_groups(root, &cgroup_versions[i]));
    left = lesser_unsigned(left, left_under_limit(root, RLIMIT_AS, "VmSize:"));
    return lesser_unsigned(left, left_under_limit(root, RLIMIT_DATA, "VmData:"));
}

uint64_t memory_available_bytes(void)
{
    return memory_available_under("");
}
