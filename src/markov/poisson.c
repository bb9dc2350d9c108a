#include "markov/poisson.h"

#include "base/exact_sum.h"

poisson_window poisson_find_window(double mean, double most_dropped)
{
    poisson_window window = {(int64_t)mean, (int64_t)mean};
    double total = 1, above = 0, below = 0;
    for (double term = 1;; window.right++) {
        const double ratio = mean / (double)(window.right + 1);
        above = term * ratio / (1 - ratio);
        if (above <= total * most_dropped / 2)
            break;
        total += term *= ratio;
    }
    for (double term = 1; window.left > 0; window.left--) {
        const double ratio = (double)window.left / mean;
        if (ratio < 1 && term * ratio / (1 - ratio) <= total * most_dropped / 2) {
            below = term * ratio / (1 - ratio);
            break;
        }
        total += term *= ratio;
    }
    window.dropped = (above + below) / total;
    return window;
}

void poisson_weights(double mean, poisson_window window, double *weights)
{
    const int64_t mode = (int64_t)mean - window.left, count = window.right - window.left + 1;
    weights[mode] = 1;
    for (int64_t i = mode + 1; i < count; i++)
        weights[i] = weights[i - 1] * (mean / (double)(window.left + i));
    for (int64_t i = mode - 1; i >= 0; i--)
        weights[i] = weights[i + 1] * ((double)(window.left + i + 1) / mean);
    exact_sum sum = {0};
    for (int64_t i = 0; i < count; i++)
        exact_sum_add(&sum, weights[i]);
    const double total = exact_sum_value(&sum);
    for (int64_t i = 0; i < count; i++)
        weights[i] /= total;
}
