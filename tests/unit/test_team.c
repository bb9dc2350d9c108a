#include <stdatomic.h>

#include "base/error.h"
#include "device/team.h"
#include "support/testing.h"

enum { ITEMS = 211, DEALS = 20 };

typedef struct {
    atomic_int dealt[ITEMS];
    atomic_int early; /* times that a member passed a barrier before a deal was complete */
} tally;

static void deal_repeatedly(const team_member *self, void *context)
{
    tally *t = context;
    for (int round = 1; round <= DEALS; round++) {
        team_deal deal = {self, ITEMS};
        for (int64_t item = team_deal_next(&deal); item >= 0; item = team_deal_next(&deal))
            t->dealt[item]++;
        team_barrier(self);
        for (int item = 0; item < ITEMS; item++)
            t->early += t->dealt[item] != round;
        team_barrier(self);
    }
}

static void each_deal_gives_every_item_once_in_a_team_of_any_size(void **state)
{
    (void)state;
    static const int sizes[] = {1, 2, 3, 7, 70};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        tally t = {0};
        team_run(sizes[i], deal_repeatedly, &t);
        assert_int_equal(t.early, 0);
        assert_int_equal(t.dealt[ITEMS - 1], DEALS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_deal_gives_every_item_once_in_a_team_of_any_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
