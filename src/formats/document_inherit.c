/* Keys that one map takes over from another. */
#include "formats/document_tree.h"

myo_status doc_inherit(doc_node *map, const doc_node *entry, myo_error *error)
{
    if (!doc_expect(map, DOC_MAP))
        return DOC_FAIL(map, error, "must be a map of keys and values");
    doc_node *copy = doc_clone(map->owner, entry);
    return copy && doc_append(map, entry->key, copy) ? MYO_OK : FAIL_NO_MEMORY(error);
}
