#include "lane/binomial.h"

#include "lane/inversion.h"

int binomial_invert(int n, double p, uint16_t coarse, uint64_t fine)
{
    return invert_tails(n, p, coarse, fine);
}

int binomial_sample(int n, double p, const random_stream *stream, uint32_t item)
{
    return binomial_invert(n, p, random_coarse(stream, item), random_fine(stream, item));
}

binomial_table binomial_table_of(double p)
{
    binomial_table table = {.p = p, .odds = p < 1 ? (float)(p / (1 - p)) : 0};
    double base = 1 - p;
    for (int digit = 0; digit < 3; digit++) {
        double power = 1;
        for (int value = 0; value < 8; value++) {
            table.power[digit][value] = (float)power;
            power *= base;
        }
        base = power;
    }
    return table;
}
