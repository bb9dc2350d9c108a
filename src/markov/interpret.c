/* No format of a matrix says what it means, so that is told from its signs and its sums. */
#include <math.h>
#include <stdlib.h>

#include "markov/readers.h"

/* Files often have six digits. */
static const double sum_tolerance = 2e-5;

/* Probabilities that are typed in may have three. */
static const double typed_tolerance = 2e-3;

enum { ROWS, COLUMNS };

typedef struct {
    double diagonal, others[2];
} state_sums;

typedef struct {
    int64_t balanced[2], stochastic[2]; /* how many sum to 0, and to 1 */
    double trace;
    bool has_negative;
} matrix_survey;

static myo_status survey(const chain_reading *self, matrix_survey *out)
{
    state_sums *sums = calloc((size_t)self->chain->count, sizeof *sums);
    if (!sums)
        return FAIL_NO_MEMORY(self->file.in.error);
    *out = (matrix_survey){.trace = 0};
    for (int64_t i = 0; i < self->moves.count; i++) {
        const chain_move *entry = &self->moves.list[i];
        out->has_negative |= entry->rate < 0;
        if (entry->from == entry->to) {
            sums[entry->from].diagonal += entry->rate;
            out->trace += entry->rate;
        } else {
            sums[entry->from].others[ROWS] += entry->rate;
            sums[entry->to].others[COLUMNS] += entry->rate;
        }
    }
    /* No generator has such a diagonal, so it takes less to show a chain in discrete time. */
    const bool has_stays = self->is_matrix && out->trace > 0;
    for (const state_sums *each = sums; each < sums + self->chain->count; each++)
        for (int way = ROWS; way <= COLUMNS; way++) {
            const double total = each->diagonal + each->others[way];
            out->balanced[way] += fabs(total) <= sum_tolerance * fabs(each->diagonal);
            out->stochastic[way] += has_stays ? total == 0 || fabs(total - 1) <= typed_tolerance
                                              : fabs(total - 1) <= sum_tolerance;
        }
    free(sums);
    return MYO_OK;
}

static myo_status refuse_discrete_time(chain_reading *self, const matrix_survey *found)
{
    const int64_t count = self->chain->count;
    const bool by_rows = found->stochastic[ROWS] == count;
    if (self->says_continuous || found->has_negative ||
        !(by_rows || (self->is_matrix && found->stochastic[COLUMNS] == count)))
        return MYO_OK;
    self->file.in.line = self->first_line;
    return INPUT_FAIL(&self->file.in,
                      "begins entries that sum to 1 in every %s, as the probabilities of a "
                      "discrete-time chain do; if they are rates, set chain.matrix to %s",
                      by_rows ? "row" : "column", by_rows ? "Q" : "Q^T");
}

/* Returns why, for the findings. */
static const char *guess_meaning(chain_reading *self, const matrix_survey *found)
{
    const int64_t count = self->chain->count, *balanced = found->balanced;
    const bool is_negative = self->first_negative_line > 0 && found->trace > 0;
    const bool has_diagonal = is_negative || found->trace < 0;
    const bool is_transposed = has_diagonal && balanced[COLUMNS] > balanced[ROWS];
    const char *sign = is_negative ? "-" : "";
    self->meaning = (matrix_meaning)(2 * is_negative + is_transposed);
    if (!has_diagonal) {
        doc_warn(self->key,
                 "has no diagonal that tells Q from its transpose, so a row is taken to be the "
                 "state that a move leaves; if it is the column, set chain.matrix to Q^T");
        return "by default, as it has only rates; chain.matrix can say Q or Q^T";
    }
    if (balanced[is_transposed] < count) {
        doc_warn(self->key,
                 "has a diagonal that balances only %lld rows and %lld columns of %lld. It is "
                 "taken as %s%s, with the diagonal made anew; chain.matrix can say %sQ or %sQ^T",
                 (long long)balanced[ROWS], (long long)balanced[COLUMNS], (long long)count, sign,
                 is_transposed ? "Q^T" : "Q", sign, sign);
        return "by default, as neither all rows nor all columns sum to 0";
    }
    if (balanced[!is_transposed] == count) {
        doc_warn(
            self->key,
            "sums to 0 in its rows and in its columns, so Q cannot be told from its transpose. %sQ "
            "is assumed; if a column is the state that a move leaves, set chain.matrix to %sQ^T",
            sign, sign);
        return "by default, as both its rows and its columns sum to 0";
    }
    return is_transposed ? "as its columns sum to 0" : "as its rows sum to 0";
}

myo_status chain_interpret(chain_reading *self)
{
    static const char *const names[] = {"Q", "the transpose of Q", "-Q", "the transpose of -Q"};
    const bool is_told = self->meaning != MATRIX_UNTOLD;
    const char *reason = "as the study says";
    if (self->moves.has_failed)
        return FAIL_NO_MEMORY(self->file.in.error);
    if (!is_told && (self->is_matrix || !self->says_continuous)) {
        matrix_survey found;
        TRY(survey(self, &found));
        TRY(refuse_discrete_time(self, &found));
        if (self->is_matrix)
            reason = guess_meaning(self, &found);
    }
    if (!is_told && !self->is_matrix)
        return MYO_OK;
    const bool is_negative = self->meaning >= MATRIX_NEGATIVE, is_transposed = self->meaning % 2;
    self->file.in.line = is_negative ? self->first_positive_line : self->first_negative_line;
    if (self->file.in.line > 0)
        return INPUT_FAIL(&self->file.in,
                          "has a %s entry off the diagonal of %s; a rate cannot be negative",
                          is_negative ? "positive" : "negative", names[self->meaning]);
    for (int64_t i = 0; i < self->moves.count; i++) {
        const chain_move entry = self->moves.list[i];
        self->moves.list[i] = (chain_move){is_transposed ? entry.to : entry.from,
                                           is_transposed ? entry.from : entry.to,
                                           is_negative ? -entry.rate : entry.rate};
    }
    text_printf(&self->chain->found, "matrix: %s, %s\n", names[self->meaning], reason);
    return MYO_OK;
}
