#include "study/examples.h"

#include <string.h>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"

static const example *example_at(int index)
{
    static const example none = {0};
    return index >= 0 && index < embedded_example_count ? &embedded_examples[index] : &none;
}

const char *myo_example_name(int index)
{
    return example_at(index)->name;
}

const char *myo_example_summary(int index)
{
    return example_at(index)->summary;
}

static myo_status no_such_example(const char *name, myo_error *error)
{
    nearest search = {name};
    text names = {0};
    for (int i = 0; i < embedded_example_count; i++) {
        nearest_offer(&search, embedded_examples[i].name);
        text_printf(&names, "%s%s", i > 0 ? ", " : "", embedded_examples[i].name);
    }
    error_write(error, "there is no example called '%.100s' (there are %s)%s", name,
                text_string(&names), nearest_hint(search).text);
    text_free(&names);
    return MYO_BAD_INPUT;
}

myo_status myo_example_study(const char *name, const char **yaml, myo_error *error)
{
    *yaml = NULL;
    for (int i = 0; i < embedded_example_count; i++) {
        if (strcmp(embedded_examples[i].name, name) == 0) {
            *yaml = embedded_examples[i].yaml;
            return MYO_OK;
        }
    }
    return no_such_example(name, error);
}
