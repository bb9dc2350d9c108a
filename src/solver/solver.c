#include "solver/solver.h"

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
