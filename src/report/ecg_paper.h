/* Leads drawn on ruled paper, as an electrocardiograph prints them. */
#ifndef REPORT_ECG_PAPER_H
#define REPORT_ECG_PAPER_H

#include "report/report.h"

enum { PAPER_MAX_STRIPS = 12 };

typedef struct {
    const char *name;
    const float *mV; /* finite */
} ecg_strip;

/* The strips fill two columns, and each six in turn share a gain. */
typedef struct {
    report_figure figure;
    ecg_strip strips[PAPER_MAX_STRIPS];
    int strip_count; /* 6 or 12 */
    int64_t samples;
    double first_ms, every_ms;
} ecg_paper;

void report_add_ecg_paper(report *page, const ecg_paper *paper);

#endif
