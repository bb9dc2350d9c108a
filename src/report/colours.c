/* Each map is a spiral in Björn Ottosson's Oklab space (2020): lightness rises in a straight line,
 * which is what carries the value, while the hue turns at a steady rate. */
#include "report/colours.h"

#include <math.h>

typedef struct {
    double lightness[2], hue_degrees[2];
    double chroma[5]; /* the control points of a Bézier curve, chosen to stay within sRGB */
} spiral;

static const spiral spirals[] = {
    [REPORT_BLUE_TO_YELLOW] = {{0.30, 0.92}, {300, 102}, {0.13, 0.12, -0.015, 0.20, 0.17}},
    [REPORT_BLACK_TO_FIRE] = {{0.16, 0.97}, {275, 465}, {0.03, 0.20, 0.20, 0.20, 0.07}},
    [REPORT_BLUE_TO_FIRE] = {{0.48, 0.94}, {255, 458}, {0.11, 0.15, 0.24, 0.15, 0.13}},
    [REPORT_PALE_GREYS] = {{0.97, 0.82}, {260, 260}, {0.004, 0.006, 0.008, 0.01, 0.012}}};

static double between(const double ends[2], double t)
{
    return ends[0] + t * (ends[1] - ends[0]);
}

static double bezier(const double p[5], double t)
{
    const double s = 1 - t;
    return s * s * (s * s * p[0] + 4 * s * t * p[1] + 3 * t * t * p[2]) +
           t * t * (3 * s * s * p[2] + 4 * s * t * p[3] + t * t * p[4]);
}

static double cube(double x)
{
    return x * x * x;
}

static uint8_t encode(double light)
{
    const double level = light < 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * fmin(fmax(level, 0), 1));
}

srgb colour_at(report_colours map, double fraction)
{
    const spiral *path = &spirals[map];
    const double lightness = between(path->lightness, fraction);
    const double hue = between(path->hue_degrees, fraction) * M_PI / 180;
    const double chroma = bezier(path->chroma, fraction);
    const double a = chroma * cos(hue), b = chroma * sin(hue);

    const double l = cube(lightness + 0.3963377774 * a + 0.2158037573 * b);
    const double m = cube(lightness - 0.1055613458 * a - 0.0638541728 * b);
    const double s = cube(lightness - 0.0894841775 * a - 1.2914855480 * b);
    return (srgb){encode(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                  encode(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                  encode(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}
