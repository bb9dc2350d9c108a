/* Prints the tables of study keys, for docs/study.md. */
#include <stdio.h>
#include <stdlib.h>

#include "study/reference.h"

int main(void)
{
    text tables = {0};
    study_describe_keys(&tables);
    const bool written =
        !tables.failed && fputs(text_string(&tables), stdout) >= 0 && fflush(stdout) == 0;
    text_free(&tables);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
