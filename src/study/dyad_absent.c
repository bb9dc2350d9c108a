/* Lets the command link in a tree without src/dyad; the real definition takes precedence. */
#include "dyad/dyad.h"

static myo_status configure(doc_node *cell, const cells_request *request, cells **out,
                            myo_error *error)
{
    (void)request, (void)out;
    return DOC_FAIL(cell, error, "needs the dyad model, which this build lacks");
}

static void describe(text *out)
{
    text_add(out, "This build lacks the dyad model.\n");
}

__attribute__((weak)) const cell_model dyad_model = {"dyad", "absent", 0.05, describe, configure};
