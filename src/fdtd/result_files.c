/* The traces and the maps, which are written at the end of a run. */
#include <stdlib.h>

#include "base/file.h"
#include "fdtd/state.h"
#include "formats/csv.h"
#include "formats/frames.h"

static void write_row(FILE *stream, const double *values, int count)
{
    for (int i = 0; i < count; i++) {
        char digits[CSV_NUMBER_SIZE];
        (void)fwrite(digits, 1, (size_t)csv_format_number(values[i] + 0.0, digits), stream);
        (void)fputc(i + 1 < count ? ',' : '\n', stream);
    }
}

static myo_status begin_table(const char *folder, const char *subfolder, const char *name,
                              file_draft *file, myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s%s", folder, subfolder));
    TRY(file_make_folder(path.text, error));
    TRY(file_path_printf(&path, error, "%s%s/%s.csv", folder, subfolder, name));
    return file_begin(file, path.text, error);
}

static myo_status write_trace(const fdtd_state *run, int index, const char *folder,
                              myo_error *error)
{
    const fdtd_plan *plan = &run->plan;
    file_draft file;
    TRY(begin_table(folder, "/traces", plan->probes[index].name, &file, error));
    (void)fputs("t_ns", file.stream);
    for (int i = 0; i < YEE_COMPONENTS; i++)
        (void)fprintf(file.stream, "%s,%s", i == YEE_H ? ",t_H_ns" : "", fdtd_component_columns[i]);
    (void)fputc('\n', file.stream);
    for (int64_t step = 0; step < run->head.step; step++) {
        const double *at = run->samples + step * plan->slot_count + (int64_t)index * YEE_COMPONENTS,
                     ns = 1e9 * plan->dt_s;
        const double row[] = {(double)(step + 1) * ns,   at[0], at[1], at[2],
                              ((double)step + 0.5) * ns, at[3], at[4], at[5]};
        write_row(file.stream, row, COUNT_OF(row));
    }
    return file_commit(&file, error);
}

static myo_status write_energy(const fdtd_state *run, const char *folder, myo_error *error)
{
    file_draft file;
    TRY(begin_table(folder, "", "energy", &file, error));
    (void)fputs("t_ns,energy_J\n", file.stream);
    for (int64_t i = 0; i < fdtd_energy_count(run); i++)
        write_row(file.stream,
                  (const double[]){1e9 * run->plan.dt_s * (double)(i * run->plan.energy_every),
                                   run->energies[i]},
                  2);
    return file_commit(&file, error);
}

static myo_status write_spectrum(const fdtd_state *run, const char *folder, myo_error *error)
{
    const sample_record record = fdtd_samples(run);
    ringing found = {0};
    file_draft file;
    myo_status status = ringing_find(&record, &found, error);
    if (status == MYO_OK)
        status = begin_table(folder, "", "spectrum", &file, error);
    if (status == MYO_OK) {
        (void)fputs("frequency_MHz,power_dB\n", file.stream);
        for (int64_t i = 0; i < found.bins; i++)
            write_row(file.stream, (const double[]){(double)i * found.bin_Hz / 1e6, found.dB[i]},
                      2);
        status = file_commit(&file, error);
    }
    free(found.dB);
    return status;
}

/* The box may have rung when a shorter run ended. */
static myo_status remove_spectrum(const char *folder, myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s/spectrum.csv", folder));
    (void)remove(path.text);
    return MYO_OK;
}

static void medium_number(const void *numbers, int64_t cell, float *entry)
{
    *entry = ((const uint8_t *)numbers)[cell];
}

static myo_status write_map(const fdtd_state *run, int index, const char *folder, myo_error *error)
{
    const absorption *found = &run->absorbed[index];
    const frame_array arrays[] = {{"E_V_per_m", found->V_per_m},
                                  {"SAR_W_per_kg", found->W_per_kg},
                                  {"material", .compute = medium_number, .context = found->media}};
    frame_grid points = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        points.size[axis] = run->plan.box.size[axis];
        points.spacing[axis] = 1000 * run->plan.box.side_m[axis];
        points.origin[axis] = points.spacing[axis] / 2;
    }
    file_path path;
    TRY(file_path_printf(&path, error, "%s/field_%d.vti", folder, index));
    return frame_write(path.text, &points, arrays, COUNT_OF(arrays), error);
}

myo_status fdtd_write_results(solver *self, const char *folder, myo_error *error)
{
    fdtd_state *run = (fdtd_state *)self;
    if (self->step < run->plan.steps)
        fdtd_judge_results(run);
    TRY(fdtd_find_absorption(run, error));
    if (!ranks_is_first(run->fields.ranks))
        return MYO_OK;
    for (int i = 0; i < run->plan.probe_count; i++)
        TRY(write_trace(run, i, folder, error));
    for (int i = 0; i < run->plan.frequency_count; i++)
        TRY(write_map(run, i, folder, error));
    TRY(fdtd_rings(run) ? write_spectrum(run, folder, error) : remove_spectrum(folder, error));
    return write_energy(run, folder, error);
}
