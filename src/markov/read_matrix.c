/* Matrix Market, and the triplets of Bylina and Potiopa (2016). */
#include <string.h>

#include "base/bounds.h"
#include "markov/readers.h"

static bool is_word(const char *word, const char *expected)
{
    return word && strcasecmp(word, expected) == 0;
}

static myo_status read_banner(scanner *file, market_header *out)
{
    (void)scanner_word(file);
    const char *object = scanner_word(file), *form = scanner_word(file);
    const char *field = scanner_word(file), *symmetry = scanner_word(file);
    *out = (market_header){is_word(form, "array"), is_word(symmetry, "symmetric")};
    if (!is_word(object, "matrix") || !(out->is_dense || is_word(form, "coordinate")) || !field)
        return INPUT_FAIL(&file->in,
                          "must be like %%%%MatrixMarket matrix coordinate real general");
    if (!is_word(field, "real") && !is_word(field, "double") && !is_word(field, "integer"))
        return INPUT_FAIL(&file->in, "has the field %s; rates need real or integer",
                          input_quote(field).text);
    if (symmetry && !out->is_symmetric && !is_word(symmetry, "general"))
        return INPUT_FAIL(&file->in, "has the symmetry %s; a chain needs general or symmetric",
                          input_quote(symmetry).text);
    return MYO_OK;
}

myo_status market_read_header(scanner *file, market_header *out)
{
    TRY(read_banner(file, out));
    if (!scanner_line(file, "%"))
        return INPUT_FAIL(&file->in, "ends before the size of the matrix");
    TRY(scanner_whole(file, scanner_word(file), "the number of rows", &out->rows));
    TRY(scanner_whole(file, scanner_word(file), "the number of columns", &out->columns));
    if (!out->is_dense)
        TRY(scanner_whole(file, scanner_word(file), "the number of entries", &out->entries));
    TRY(scanner_end_of_line(file));
    TRY(scanner_check_size(file, greater(out->rows, out->columns), out->entries));
    if (out->is_dense)
        out->entries =
            out->is_symmetric ? out->rows * (out->rows + 1) / 2 : out->rows * out->columns;
    return MYO_OK;
}

static void add_entry(chain_reading *self, int64_t row, int64_t column, double value)
{
    int64_t *first = value < 0 ? &self->first_negative_line : &self->first_positive_line;
    if (value == 0)
        return;
    if (self->first_line == 0)
        self->first_line = self->file.in.line;
    if (row != column && *first == 0)
        *first = self->file.in.line;
    moves_add(&self->moves, row, column, value);
}

/* `at` is the row and the column, which a dense matrix leaves out. */
static myo_status read_market_entry(chain_reading *self, const market_header *header, int64_t at[2])
{
    scanner *file = &self->file;
    double value;
    for (int i = 0; i < 2 && !header->is_dense; i++)
        TRY(scanner_state(file, scanner_word(file), 1, header->rows, &at[i]));
    TRY(scanner_number(file, scanner_word(file), "a rate", &value));
    add_entry(self, at[0], at[1], value);
    if (header->is_symmetric && at[0] != at[1])
        add_entry(self, at[1], at[0], value);
    if (header->is_dense && ++at[0] == header->rows) {
        at[1]++;
        at[0] = header->is_symmetric ? at[1] : 0;
    }
    return header->is_dense ? MYO_OK : scanner_end_of_line(file);
}

myo_status chain_read_matrix_market(chain_reading *self)
{
    scanner *file = &self->file;
    market_header header;
    TRY(market_read_header(file, &header));
    if (header.rows != header.columns)
        return INPUT_FAIL(&file->in, "has %lld rows and %lld columns; a chain's matrix is square",
                          (long long)header.rows, (long long)header.columns);
    self->is_matrix = true;
    self->base = 1;
    self->chain->count = header.rows;
    text_printf(&self->chain->found, "format: Matrix Market%s%s\n",
                header.is_dense ? ", dense" : "", header.is_symmetric ? ", symmetric" : "");
    const int64_t header_line = file->in.line;
    int64_t found = 0, at[2] = {0};
    bool has_upper = false, has_lower = false;
    while ((*file->rest || scanner_line(file, "%")) && found++ < header.entries) {
        const int64_t before = self->moves.count;
        TRY(read_market_entry(self, &header, at));
        if (!header.is_dense && self->moves.count == before + 2)
            *(at[0] < at[1] ? &has_upper : &has_lower) = true;
        if (has_upper && has_lower)
            return INPUT_FAIL(
                &file->in, "is across the diagonal from an earlier entry; a symmetric matrix lists "
                           "one triangle, so if this has both, write general in its banner");
        file->rest += header.is_dense ? 0 : strlen(file->rest);
    }
    return scanner_check_count(file, header_line, header.entries, found, "entries");
}

/* "n nz" or "n n nz", on one line or on several. */
static myo_status read_triplet_header(scanner *file, int64_t *states, int64_t *entries)
{
    int64_t numbers[3];
    int count = 0;
    do {
        scanner_allow_separators(file);
        for (const char *word; count < 3 && (word = scanner_word(file)); count++)
            TRY(scanner_whole(file, word,
                              count == 0 ? "the number of states, or the header of a known format"
                                         : "the number of entries",
                              &numbers[count]));
    } while (count < 2 && scanner_line(file, "%#"));
    if (count < 2)
        return INPUT_FAIL(&file->in, "ends before the number of entries");
    if (*file->rest || (count == 3 && numbers[0] != numbers[1]))
        return INPUT_FAIL(
            &file->in,
            "must give the number of states and then that of the entries, before the triplets");
    *states = numbers[0];
    *entries = numbers[count - 1];
    return scanner_check_size(file, *states, *entries);
}

/* State 0 shows that they count from 0, and state n that they count from 1. */
static myo_status read_triplet(chain_reading *self)
{
    scanner *file = &self->file;
    const int64_t count = self->chain->count;
    int64_t at[2];
    double value;
    for (int i = 0; i < 2; i++) {
        const int lowest = self->base == 1;
        TRY(scanner_state(file, scanner_word(file), lowest, count + (self->base < 0), &at[i]));
        at[i] += lowest;
        if (at[i] == 0 || at[i] == count)
            self->base = at[i] == count;
    }
    TRY(scanner_number(file, scanner_word(file), "a rate", &value));
    add_entry(self, at[0], at[1], value);
    return scanner_end_of_line(file);
}

myo_status chain_read_triplets(chain_reading *self)
{
    scanner *file = &self->file;
    int64_t entries, found = 0;
    self->is_matrix = self->may_have_either_base = true;
    TRY(read_triplet_header(file, &self->chain->count, &entries));
    const int64_t header_line = file->in.line;
    while (scanner_line(file, "%#")) {
        scanner_allow_separators(file);
        if (*file->rest && found++ == entries)
            break;
        if (*file->rest)
            TRY(read_triplet(self));
    }
    TRY(scanner_check_count(file, header_line, entries, found, "entries"));
    file->in.line = header_line;
    if (self->base < 0 && entries > 0)
        return INPUT_FAIL(&file->in,
                          "has neither state 0 nor state %lld, so they may count from 0 or from 1; "
                          "set chain.base",
                          (long long)self->chain->count);
    self->base = self->base == 1;
    for (int64_t i = 0; i < self->moves.count; i++) {
        self->moves.list[i].from -= self->base;
        self->moves.list[i].to -= self->base;
    }
    text_printf(&self->chain->found, "format: triplets, with states from %d\n", self->base);
    return MYO_OK;
}
