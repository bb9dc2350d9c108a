#include "report/film.h"

enum { SAMPLED_FRAMES = 16 };

/* Enough to tell frames apart. */
static int time_decimals(double every_ms)
{
    int decimals = 0;
    double scaled = every_ms;
    for (; decimals < 6 && fabs(scaled - round(scaled)) > 1e-6 * scaled; decimals++)
        scaled *= 10;
    return decimals;
}

void film_draw_time(canvas *sheet, double right, const film *movie)
{
    text_printf(&sheet->svg,
                "<text class=\"time\" x=\"%.1f\" y=\"%d\" text-anchor=\"end\">%s ms</text>\n",
                fmin(fmax(right, canvas_title_width(sheet) + 80), sheet->width), CANVAS_TITLE + 5,
                report_number(movie->still * movie->every_ms, time_decimals(movie->every_ms)).text);
}

/* Adds one frame in `skip`, as JSON. Returns how far it came, as a fraction, before they took too
 * much room. */
static double add_frames(text *out, const film *movie, int skip)
{
    for (int frame = 0; frame < movie->count; frame += skip) {
        if ((double)out->length > movie->most_bytes)
            return (double)frame / movie->count;
        text_add(out, frame == 0 ? "[\"" : ",\n[\"");
        movie->add_picture(out, movie->content, frame);
        text_add(out, "\"");
        if (movie->add_tips)
            movie->add_tips(out, movie->content, frame);
        text_add(out, "]");
    }
    return 1;
}

/* From the size of a few frames, so that the rest are seldom drawn twice. */
static int likely_skip(const film *movie)
{
    if (movie->count <= 4 * SAMPLED_FRAMES)
        return 1;
    text samples = {0};
    for (int i = 0; i < SAMPLED_FRAMES; i++)
        movie->add_picture(&samples, movie->content,
                           (2 * i + 1) * movie->count / (2 * SAMPLED_FRAMES));
    const double bytes = (double)samples.length * movie->count / SAMPLED_FRAMES;
    text_free(&samples);
    return (int)fmax(ceil(bytes / movie->most_bytes), 1);
}

void film_add_player(text *out, const film *movie)
{
    text frames = {0};
    int skip = likely_skip(movie);
    for (double done; (done = add_frames(&frames, movie, skip)) < 1; text_free(&frames))
        skip = (int)ceil(skip / done);
    const double every_ms = skip * movie->every_ms;
    text_printf(out,
                "<div class=\"player\" hidden><button type=\"button\">Play</button>"
                "<input type=\"range\" aria-label=\"Time\" autocomplete=\"off\" max=\"%d\" "
                "value=\"%d\"><output aria-live=\"off\"></output><script type=\"application/json\">"
                "{\"every\":%s,\"decimals\":%d,\"frames\":[\n",
                (movie->count - 1) / skip, movie->still / skip, number_exact(every_ms).text,
                time_decimals(every_ms));
    text_add(out, text_string(&frames));
    text_add(out, "]}</script></div>");
    out->failed |= frames.failed;
    text_free(&frames);
}
