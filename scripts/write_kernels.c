/* Usage: write_kernels FOLDER [MODEL.mmt]...
 * Writes the lane C of each model's step as MODEL-float.c and MODEL-double.c, and the table that
 * kernel/built_in.h declares as table.c. A file that would not change is left, with its time. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "compiler/compiler.h"
#include "kernel/built_in.h"
#include "model/membrane.h"
#include "model/readers.h"

/* This program comes before the real table. */
const built_in_kernel built_in_kernels[] = {{0}};

typedef struct {
    const char *folder;
    text declarations, rows;
} listing;

static myo_status update_file(const char *path, const text *content, myo_error *error)
{
    TRY(text_status(content, error));
    char *old = NULL;
    size_t length = 0;
    const bool is_current = model_read_bytes(path, &old, &length, NULL) == MYO_OK &&
                            strcmp(old, text_string(content)) == 0;
    free(old);
    return is_current ? MYO_OK : file_write(path, text_string(content), content->length, error);
}

static myo_status write_kernel(listing *table, const char *model_path, const program *code,
                               myo_error *error)
{
    const char *slash = strrchr(model_path, '/'), *name = slash ? slash + 1 : model_path;
    file_path path;
    TRY(file_path_printf(&path, error, "%s/%.*s-%s.c", table->folder,
                         (int)(strlen(name) - strlen(".mmt")), name,
                         code->is_double ? "double" : "float"));
    const digest key = program_digest(code);
    text source = {0};
    myo_status status = MYO_OK;
    if (strstr(text_string(&table->rows), key.hex)) {
        text_add(&source, "/* Another model has the same kernel. */\n");
    } else {
        text_printf(&table->declarations, "ISA_DECLARE(kernel_function, kernel_%s);\n", key.hex);
        text_printf(&table->rows, "    {\"%s\",\n     {ISA_TABLE(kernel_%s)}},\n", key.hex,
                    key.hex);
        status = emit_kernel(code, &source, error);
    }
    if (status == MYO_OK)
        status = update_file(path.text, &source, error);
    text_free(&source);
    return status;
}

static myo_status write_model(listing *table, const char *path, myo_error *error)
{
    ode_model model = {0};
    membrane cell = {0};
    compiled_model *compiled = NULL;
    myo_status status = mmt_read(path, &model, error);
    if (status == MYO_OK)
        status = membrane_build(&model, NULL, &cell, error);
    if (status == MYO_OK)
        status = compile_model(&cell.system, cell.system.defaults, isa_best(), &compiled, error);
    for (int is_double = 0; status == MYO_OK && is_double < 2; is_double++)
        status = write_kernel(table, path, compiled_step(compiled, is_double), error);
    compiled_free(compiled);
    membrane_free(&cell);
    model_free(&model);
    return status;
}

static myo_status write_table(const listing *table, myo_error *error)
{
    file_path path;
    TRY(file_path_printf(&path, error, "%s/table.c", table->folder));
    TRY(text_status(&table->declarations, error));
    TRY(text_status(&table->rows, error));
    text source = {0};
    text_printf(&source,
                "/* Written by scripts/write_kernels.c. */\n#include \"kernel/built_in.h\"\n\n%s\n"
                "const built_in_kernel built_in_kernels[] = {\n%s    {0}};\n",
                text_string(&table->declarations), text_string(&table->rows));
    const myo_status status = update_file(path.text, &source, error);
    text_free(&source);
    return status;
}

int main(int count, char **words)
{
    myo_error error = {"usage: write_kernels FOLDER [MODEL.mmt]..."};
    listing table = {count > 1 ? words[1] : NULL};
    myo_status status = table.folder ? file_make_folder(table.folder, &error) : MYO_BAD_INPUT;
    for (int i = 2; status == MYO_OK && i < count; i++)
        status = write_model(&table, words[i], &error);
    if (status == MYO_OK)
        status = write_table(&table, &error);
    if (status != MYO_OK)
        (void)fprintf(stderr, "write_kernels: %s\n", error.message);
    text_free(&table.declarations);
    text_free(&table.rows);
    return status != MYO_OK;
}
