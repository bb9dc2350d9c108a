/* Prints the tables of the study keys of a kind, for the pages in docs/. */
#include <stdio.h>
#include <stdlib.h>

#include "study/reference.h"

int main(int count, char **words)
{
    text tables = {0};
    study_describe_keys(count > 1 ? words[1] : "tissue", &tables);
    const bool written =
        !tables.failed && fputs(text_string(&tables), stdout) >= 0 && fflush(stdout) == 0;
    text_free(&tables);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
