/* The reader's memory, and its one table of names. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "model/cellml.h"

enum { BUCKETS = 1 << 15 };

struct cellml_block {
    cellml_block *next;
    max_align_t room[];
};

void *cellml_allocate(cellml_reader *reader, size_t size)
{
    cellml_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->next = reader->blocks;
    reader->blocks = block;
    return block->room;
}

void cellml_free_blocks(cellml_reader *reader)
{
    while (reader->blocks) {
        cellml_block *block = reader->blocks;
        reader->blocks = block->next;
        free(block);
    }
}

uint64_t cellml_hash(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = hash_bits(hash, (unsigned char)*name);
    return hash;
}

static cellml_entry **link_to(const cellml_reader *reader, const void *scope, cellml_name_kind kind,
                              const char *name)
{
    cellml_entry **link =
        &reader->buckets[hash_bits(cellml_hash(name) + kind, (uintptr_t)scope) % BUCKETS];
    while (*link &&
           ((*link)->scope != scope || (*link)->kind != kind || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    return link;
}

myo_status cellml_enter(cellml_reader *reader, const void *scope, cellml_name_kind kind,
                        const char *name, const void *value)
{
    if (!reader->buckets)
        reader->buckets = (cellml_entry **)cellml_allocate(reader, BUCKETS * sizeof(void *));
    cellml_entry *entry = cellml_allocate(reader, sizeof *entry);
    if (!reader->buckets || !entry)
        return FAIL_NO_MEMORY(reader->error);
    cellml_entry **link = link_to(reader, scope, kind, name);
    *entry = (cellml_entry){scope, kind, name, value, *link, *link ? (*link)->next : NULL};
    *link = entry;
    return MYO_OK;
}

const cellml_entry *cellml_entries(const cellml_reader *reader, const void *scope,
                                   cellml_name_kind kind, const char *name)
{
    return reader->buckets ? *link_to(reader, scope, kind, name) : NULL;
}

void *cellml_find(const cellml_reader *reader, const void *scope, cellml_name_kind kind,
                  const char *name)
{
    const cellml_entry *entry = cellml_entries(reader, scope, kind, name);
    return entry ? (void *)entry->value : NULL;
}

bool cellml_is_identifier(const char *name)
{
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && length <= MODEL_MAX_NAME && !name[length];
}

myo_status cellml_name_of(const xml_element *element, const char **name, myo_error *error)
{
    TRY(xml_require(element, "name", name, error));
    if (!cellml_is_identifier(*name))
        return MODEL_FAIL(element->place, error,
                          "'%.100s' is not a name: use at most %d letters, digits and underscores",
                          *name, MODEL_MAX_NAME);
    return MYO_OK;
}

bool cellml_is_own(const xml_element *element)
{
    return element->space == SPACE_CELLML_1 || element->space == SPACE_CELLML_2;
}

bool cellml_is(const xml_element *element, const char *name)
{
    return cellml_is_own(element) && xml_is(element, name);
}
