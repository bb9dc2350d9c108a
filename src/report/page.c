/* The page: its parts as HTML, and writing it with its figures. */
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "formats/xml.h"
#include "report/player.h"
#include "report/style.h"

#define FIGURE_OPENING "<figure id=\""

enum { NAME_LENGTH = 64, SEVERITIES = REPORT_FAILURE + 1 };

typedef struct figure_file {
    struct figure_file *next;
    char name[NAME_LENGTH + 16];
    text svg;
} figure_file;

/* A run of like things, which stays open until something else is added. */
typedef enum { GROUP_NONE, GROUP_FIGURES, GROUP_TABLE } group;

static const char *const group_ends[] = {
    [GROUP_NONE] = "", [GROUP_FIGURES] = "</div>\n", [GROUP_TABLE] = "</tbody></table></div>\n"};

struct report {
    text title, subtitle, facts, notices[SEVERITIES], body;
    group open_group;
    bool column_is_text[REPORT_MAX_COLUMNS];
    int column_count, next_column;
    figure_file *files;
    bool has_player;
};

myo_status report_open(const char *title, const char *subtitle, report **out, myo_error *error)
{
    report *page = *out = calloc(1, sizeof *page);
    if (!page)
        return FAIL_NO_MEMORY(error);
    xml_add(&page->title, title);
    xml_add(&page->subtitle, subtitle ? subtitle : "");
    return MYO_OK;
}

void report_close(report *page)
{
    if (!page)
        return;
    while (page->files) {
        figure_file *file = page->files;
        page->files = file->next;
        text_free(&file->svg);
        free(file);
    }
    for (int severity = 0; severity < SEVERITIES; severity++)
        text_free(&page->notices[severity]);
    text_free(&page->title);
    text_free(&page->subtitle);
    text_free(&page->facts);
    text_free(&page->body);
    free(page);
}

static void add_part(text *out, const char *before, const text *part, const char *after)
{
    out->failed |= part->failed;
    if (part->length == 0)
        return;
    text_add(out, before);
    text_add_bytes(out, part->bytes, part->length);
    text_add(out, after);
}

static void add_element(text *out, const char *before, const char *content, const char *after)
{
    if (!content)
        return;
    text_add(out, before);
    xml_add(out, content);
    text_add(out, after);
}

PRINTF_LIKE(4, 0)
static void add_formatted(text *out, const char *before, const char *after, const char *format,
                          va_list values)
{
    text content = {0};
    text_vprintf(&content, format, values);
    out->failed |= content.failed;
    add_element(out, before, text_string(&content), after);
    text_free(&content);
}

static text *begin_block(report *page, group kind)
{
    text_add(&page->body, group_ends[page->open_group]);
    page->open_group = kind;
    return &page->body;
}

void report_fact(report *page, const char *label, const char *unit, const char *format, ...)
{
    add_element(&page->facts, "<div><dt>", label, "</dt>");
    va_list values;
    va_start(values, format);
    add_formatted(&page->facts, "<dd>", "", format, values);
    va_end(values);
    add_element(&page->facts, " <small>", unit, "</small>");
    text_add(&page->facts, "</dd></div>\n");
}

void report_notice(report *page, report_severity severity, const char *format, ...)
{
    static const char *const starts[SEVERITIES] = {
        [REPORT_NOTE] = "<p class=\"notice note\">",
        [REPORT_WARNING] = "<p class=\"notice warning\"><b>Warning:</b> ",
        [REPORT_FAILURE] = "<p class=\"notice failure\"><b>Failed:</b> "};
    va_list values;
    va_start(values, format);
    add_formatted(&page->notices[severity], starts[severity], "</p>\n", format, values);
    va_end(values);
}

void report_section(report *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_formatted(begin_block(page, GROUP_NONE), "<h2>", "</h2>\n", format, values);
    va_end(values);
}

void report_paragraph(report *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_formatted(begin_block(page, GROUP_NONE), "<p>", "</p>\n", format, values);
    va_end(values);
}

void report_preformatted(report *page, const char *content)
{
    add_element(begin_block(page, GROUP_NONE), "<pre>\n", content, "</pre>\n");
}

void report_table(report *page, const report_column *columns, int column_count)
{
    text *out = begin_block(page, GROUP_TABLE);
    page->column_count = column_count < REPORT_MAX_COLUMNS ? column_count : REPORT_MAX_COLUMNS;
    page->next_column = 0;
    text_add(out, "<div class=\"table\"><table><thead><tr>");
    for (int i = 0; i < page->column_count; i++) {
        page->column_is_text[i] = columns[i].is_text;
        add_element(out, columns[i].is_text ? "<th class=\"text\">" : "<th>", columns[i].label, "");
        add_element(out, " <small>", columns[i].unit, "</small>");
        text_add(out, "</th>");
    }
    text_add(out, "</tr></thead><tbody>\n");
}

void report_cell(report *page, const char *format, ...)
{
    const int column = page->next_column;
    page->next_column = column + 1 < page->column_count ? column + 1 : 0;
    if (column == 0)
        text_add(&page->body, "<tr>");
    va_list values;
    va_start(values, format);
    add_formatted(&page->body, page->column_is_text[column] ? "<td class=\"text\">" : "<td>",
                  page->next_column == 0 ? "</td></tr>\n" : "</td>", format, values);
    va_end(values);
}

void report_number_cell(report *page, double value, int decimals)
{
    report_cell(page, "%s", report_number(value, decimals).text);
}

static bool name_is_taken(const report *page, const char *name)
{
    for (const figure_file *file = page->files; file; file = file->next)
        if (strcasecmp(file->name, name) == 0)
            return true;
    return false;
}

/* Letters, digits, _ and -, and distinct even on a file system that ignores case. */
static void choose_name(const report *page, const char *wanted, figure_file *file)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    portable_snprintf(file->name, NAME_LENGTH + 1, "%s", *wanted ? wanted : "figure");
    char *end = file->name;
    for (; *end; end++)
        if (!strchr(safe, *end))
            *end = '_';
    for (int copy = 2; name_is_taken(page, file->name); copy++)
        portable_snprintf(end, sizeof file->name - NAME_LENGTH, "-%d", copy);
}

static void draw(text *svg, const report_figure *figure, report_width width, figure_painter *paint,
                 const void *content)
{
    canvas sheet = canvas_begin(style_figure_widths[width], figure->title);
    paint(&sheet, content);
    canvas_finish(&sheet, svg);
}

void page_add_figure(report *page, const report_figure *figure, figure_painter *paint,
                     const void *content)
{
    page_add_player(page, figure, paint, content, NULL);
}

void page_add_player(report *page, const report_figure *figure, figure_painter *paint,
                     const void *content, const text *player)
{
    static const char *const classes[] = {
        [REPORT_FULL] = "full", [REPORT_HALF] = "half", [REPORT_THIRD] = "third"};
    text *out = &page->body;
    figure_file *file = calloc(1, sizeof *file);
    if (!file) {
        out->failed = true;
        return;
    }
    choose_name(page, figure->name, file);
    file->next = page->files;
    page->files = file;
    draw(&file->svg, figure, figure->width, paint, content);

    if (page->open_group != GROUP_FIGURES)
        text_add(begin_block(page, GROUP_FIGURES), "<div class=\"figures\">\n");
    text_printf(out, FIGURE_OPENING "%s\" class=\"%s\">", file->name, classes[figure->width]);
    if (figure->width == REPORT_THIRD) {
        add_part(out, "<div>", &file->svg, "</div>");
    } else {
        add_part(out, "<div class=\"wide\">", &file->svg, "</div><div class=\"narrow\">");
        draw(out, figure, REPORT_THIRD, paint, content);
        text_add(out, "</div>");
    }
    if (player) {
        add_part(out, "", player, "");
        page->has_player = true;
    }
    add_element(out, "<figcaption>", figure->caption, "</figcaption>");
    text_add(out, "</figure>\n");
}

static void add_html(text *out, const report *page)
{
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'");
    text_add(out, page->has_player ? "; script-src 'unsafe-inline'" : "");
    text_add(out, "\">\n<link rel=\"icon\" href=\"data:,\">\n");
    add_part(out, "<title>", &page->title, "</title>\n");
    text_printf(out, "<style>\n%s</style>\n</head>\n<body>\n<header>\n", style_sheet);
    add_part(out, "<h1>", &page->title, "</h1>\n");
    add_part(out, "<p>", &page->subtitle, "</p>\n");
    text_add(out, "</header>\n<main>\n");
    add_part(out, "<dl>\n", &page->facts, "</dl>\n");
    for (int severity = SEVERITIES - 1; severity >= 0; severity--)
        add_part(out, "", &page->notices[severity], "");
    add_part(out, "", &page->body, group_ends[page->open_group]);
    text_add(out, "</main>\n");
    if (page->files)
        text_add(out, "<footer>Each figure is also an SVG file in the folder “figures”, beside "
                      "this page.</footer>\n");
    if (page->has_player)
        text_printf(out, "<script>\n%s</script>\n", player_script);
    text_add(out, "</body>\n</html>\n");
}

/* The page comes last, so that a folder with one has its figures too. */
static myo_status write_files(const report *page, const text *html, const char *folder,
                              myo_error *error)
{
    TRY(text_status(html, error));
    file_path path;
    TRY(file_path_printf(&path, error, "%s/figures", folder));
    if (page->files)
        TRY(file_make_folder(path.text, error));
    for (const figure_file *file = page->files; file; file = file->next) {
        TRY(file_path_printf(&path, error, "%s/figures/%s.svg", folder, file->name));
        TRY(file_write(path.text, file->svg.bytes, file->svg.length, error));
    }
    TRY(file_path_printf(&path, error, "%s/report.html", folder));
    return file_write(path.text, html->bytes, html->length, error);
}

myo_status report_write(const report *page, const char *folder, myo_error *error)
{
    text html = {0};
    add_html(&html, page);
    const myo_status status = write_files(page, &html, folder, error);
    text_free(&html);
    return status;
}

void report_remove(const char *folder)
{
    file_path page, figure;
    if (file_path_printf(&page, NULL, "%s/report.html", folder) != MYO_OK)
        return;
    FILE *stream = fopen(page.text, "rbe");
    char *line = NULL;
    for (size_t room = 0; stream && getline(&line, &room, stream) > 0;) {
        if (strncmp(line, FIGURE_OPENING, strlen(FIGURE_OPENING)) != 0)
            continue;
        const char *name = line + strlen(FIGURE_OPENING);
        if (file_path_printf(&figure, NULL, "%s/figures/%.*s.svg", folder,
                             (int)strcspn(name, "\"/"), name) == MYO_OK)
            (void)remove(figure.text);
    }
    free(line);
    if (stream)
        (void)fclose(stream);
    (void)remove(page.text);
}
