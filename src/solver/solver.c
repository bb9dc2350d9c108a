#include "solver/solver.h"

#include <string.h>
#include <strings.h>

#include "base/number.h"

myo_status solver_refuse_key(const doc_node *map, const char *key, const char *reason,
                             myo_error *error)
{
    const doc_node *found = doc_find(map, key);
    return found ? DOC_FAIL(found, error, "%s", reason) : MYO_OK;
}

void solver_describe_keys(const char *path, key_table table, text *out)
{
    char prefix[64];
    portable_snprintf(prefix, sizeof prefix, "%s.", path);
    text_printf(out, "\n### %s\n\n", path);
    keys_describe(table, prefix, out);
}

void solver_add_section(solver_sections *sections, const char *name, const char *part_of,
                        double seconds)
{
    if (sections->count < SOLVER_MAX_SECTIONS)
        sections->list[sections->count++] = (solver_section){name, part_of, seconds};
}

myo_status solver_check_probe_name(const doc_node *probes, int index, myo_error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    const doc_node *probe = doc_at(probes, index);
    const char *name = doc_key(probe);
    const size_t length = strlen(name);
    if (length == 0 || length > SOLVER_MAX_NAME_LENGTH || strspn(name, allowed) < length ||
        *name == '-')
        return DOC_FAIL(probe, error,
                        "cannot name a file; a probe's name is 1 to %d of A-Z, a-z, 0-9, _ and -, "
                        "and does not begin with -",
                        SOLVER_MAX_NAME_LENGTH);
    for (int i = 0; i < index; i++)
        if (strcasecmp(name, doc_key(doc_at(probes, i))) == 0)
            return DOC_FAIL(probe, error,
                            "differs from probe %s only in case, so their files could clash",
                            doc_key(doc_at(probes, i)));
    return MYO_OK;
}
