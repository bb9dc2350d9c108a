#include "sparks/sites.h"

typedef struct {
    int64_t ends[2][2];
} site_block;

static const key_spec block_table[] = {
    {"x", KEY_INTEGERS, offsetof(site_block, ends[0]), .length = 2},
    {"y", KEY_INTEGERS, offsetof(site_block, ends[1]), .length = 2},
};

static myo_status read_block(doc_node *key, site_block *out, myo_error *error)
{
    if (doc_type_of(key) == DOC_MAP)
        return keys_read(key, (key_table)KEY_TABLE(block_table), out, error);
    int64_t at[2];
    if (doc_type_of(key) != DOC_LIST)
        return DOC_FAIL(
            key, error,
            "must be a site such as [16, 14], or a block such as {x: [16, 20], y: [14, 17]}");
    TRY(key_read_value(key, &(key_spec){.type = KEY_INTEGERS, .length = 2}, at, error));
    *out = (site_block){{{at[0], at[0]}, {at[1], at[1]}}};
    return MYO_OK;
}

static myo_status add_block(doc_node *key, const site_map *among, site_map *map, myo_error *error)
{
    site_block block;
    TRY(read_block(key, &block, error));
    const int64_t *x = block.ends[0], *y = block.ends[1];
    if (x[0] > x[1] || y[0] > y[1])
        return DOC_FAIL(key, error, "has a range that ends before it begins");
    if (!sites_contain(map, x[0], y[0]) || !sites_contain(map, x[1], y[1]))
        return DOC_FAIL(key, error,
                        "is outside the box, whose sites of %g nm go from [0, 0] to [%lld, %lld]; "
                        "move it, or enlarge the box",
                        map->pitch_nm, (long long)map->size[0] - 1, (long long)map->size[1] - 1);
    bool has_any = false;
    for (int64_t j = y[0]; j <= y[1]; j++)
        for (int64_t i = x[0]; i <= x[1]; i++)
            if (!among || sites_have_ryr(among, i, j)) {
                map->has_ryr[j * map->size[0] + i] = true;
                has_any = true;
            }
    return has_any ? MYO_OK
                   : DOC_FAIL(key, error,
                              "has no RyR; name sites of the plane's own, or write `centre`");
}

myo_status sites_read(doc_node *key, const site_map *among, site_map *map, myo_error *error)
{
    if (doc_type_of(key) != DOC_LIST ||
        (doc_count(key) > 0 && doc_type_of(doc_at(key, 0)) == DOC_SCALAR))
        return add_block(key, among, map, error);
    for (int i = 0; i < doc_count(key); i++)
        TRY(add_block(doc_at(key, i), among, map, error));
    return MYO_OK;
}
