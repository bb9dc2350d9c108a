#include "arguments.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/units.h"

static const struct {
    const char *name;
    const char *value; /* NULL for a switch */
    const char *help;
} flags[FLAG_COUNT] = {
    [FLAG_SET] = {"--set", "KEY=VALUE", "change a study key, such as cell.scale.IKr=0.5"},
    [FLAG_OUT] = {"--out", "DIR", "an empty or missing folder (default: a new one in results/)"},
    [FLAG_THREADS] = {"--threads", "N", "the most threads to use (default: one per processor)"},
    [FLAG_ISA] = {"--isa", "NAME", "avx512, avx2, neon or generic (default: the best here)"},
    [FLAG_DEVICE] = {"--device", "NAME",
                     "cpu (the default), gpu, cuda, opencl, or a sum such as cpu+gpu"},
    [FLAG_RANKS] = {"--ranks", "N", "estimate the memory and time of each of so many MPI ranks"},
    [FLAG_QUIET] = {"--quiet", NULL, "print only warnings and errors"},
    [FLAG_JSON] = {"--json", NULL, "print the results as JSON"},
};

bool arguments_ask_for_help(int count, char **words)
{
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0)
            return true;
    return false;
}

static myo_status find_flag(const syntax *accepted, const char *word, int *out, myo_error *error)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    nearest search = {name + strspn(name, "-")};
    for (*out = 0; *out < FLAG_COUNT; ++*out) {
        if (!(accepted->flags & FLAG_BIT(*out)))
            continue;
        if (strcmp(name, flags[*out].name) == 0)
            return MYO_OK;
        nearest_offer(&search, flags[*out].name + strlen("--"));
    }
    if (nearest_match(search))
        return FAIL(error, MYO_BAD_INPUT, "%s has no flag %s; did you mean --%s?", accepted->name,
                    name, search.name);
    return FAIL(error, MYO_BAD_INPUT, "%s has no flag %s; see `myoscale %s --help`", accepted->name,
                name, accepted->name);
}

/* Reads the flag at *position, and moves on if its value is the next word. */
static myo_status parse_flag(const syntax *accepted, int count, char **words, int *position,
                             arguments *out, myo_error *error)
{
    int found;
    TRY(find_flag(accepted, words[*position], &found, error));
    const char *equals = strchr(words[*position], '=');
    const char *value = equals ? equals + 1 : "";
    if (!flags[found].value && equals)
        return FAIL(error, MYO_BAD_INPUT, "%s takes no value", flags[found].name);
    if (flags[found].value && !equals && *position + 1 < count &&
        strncmp(words[*position + 1], "--", 2) != 0)
        value = words[++*position];
    if (flags[found].value && (!*value || (found == FLAG_SET && !strchr(value, '='))))
        return FAIL(error, MYO_BAD_INPUT, "%s needs a value: %s %s", flags[found].name,
                    flags[found].name, flags[found].value);
    out->values[found] = value;
    if (found == FLAG_SET)
        out->settings[out->setting_count++] = value;
    return MYO_OK;
}

/* If `setting` is not NULL, the word `stray` came right after it and may be the rest of it. */
static myo_status refuse_operand(const syntax *accepted, const char *word, const char *setting,
                                 const char *stray, myo_error *error)
{
    if (setting && !strchr(stray, '='))
        return FAIL(error, MYO_BAD_INPUT,
                    "there is one word too many; quote a value with spaces: --set '%.100s %.100s'",
                    setting, stray);
    if (strchr(word, '=') && (accepted->flags & FLAG_BIT(FLAG_SET)))
        return FAIL(error, MYO_BAD_INPUT,
                    "%.100s is one word too many; each setting needs its own --set", word);
    return FAIL(error, MYO_BAD_INPUT, "%.100s is one word too many; see `myoscale %s --help`", word,
                accepted->name);
}

myo_status arguments_parse(const syntax *accepted, int count, char **words, arguments *out,
                           myo_error *error)
{
    *out = (arguments){.settings = calloc((size_t)count + 1, sizeof(char *)),
                       .operands = calloc((size_t)count + 1, sizeof(char *))};
    if (!out->settings || !out->operands)
        return FAIL_NO_MEMORY(error);
    bool flags_ended = false;
    const char *setting = NULL, *stray = "";
    for (int i = 0; i < count; i++) {
        if (!flags_ended && words[i][0] == '-') {
            flags_ended = strcmp(words[i], "--") == 0;
            if (!flags_ended)
                TRY(parse_flag(accepted, count, words, &i, out, error));
            continue;
        }
        if (out->values[FLAG_SET] && strstr(words[i - 1], out->values[FLAG_SET])) {
            setting = out->values[FLAG_SET];
            stray = words[i];
        }
        if (!accepted->operand || (out->operand && !accepted->operand_repeats))
            return refuse_operand(accepted, words[i], setting, stray, error);
        out->operands[out->operand_count++] = words[i];
        out->operand = out->operands[0];
    }
    if (accepted->needs_operand && (!out->operand || !*out->operand))
        return FAIL(error, MYO_BAD_INPUT, "%s needs a %s; see `myoscale %s --help`", accepted->name,
                    accepted->operand, accepted->name);
    return MYO_OK;
}

void arguments_free(arguments *given)
{
    free(given->settings);
    free(given->operands);
}

static myo_status read_count(const arguments *given, flag which, int example, int *out,
                             myo_error *error)
{
    const char *typed = given->values[which];
    int64_t count = 0;
    if (typed &&
        (units_read_integer(typed, &count, NULL) != MYO_OK || count < 1 || count > INT_MAX))
        return FAIL(error, MYO_BAD_INPUT, "%s is %.40s; it must be a count, such as %d",
                    flags[which].name, typed, example);
    *out = (int)count;
    return MYO_OK;
}

myo_status arguments_threads(const arguments *given, int *threads, myo_error *error)
{
    return read_count(given, FLAG_THREADS, myo_default_threads(), threads, error);
}

myo_status arguments_ranks(const arguments *given, int *ranks, myo_error *error)
{
    return read_count(given, FLAG_RANKS, 64, ranks, error);
}

typedef struct {
    char text[32];
} flag_usage;

static flag_usage usage_of(int index)
{
    flag_usage out;
    (void)snprintf(out.text, sizeof out.text, flags[index].value ? "%s %s" : "%s",
                   flags[index].name, flags[index].value);
    return out;
}

void syntax_print_usage(const syntax *accepted)
{
    printf("myoscale %s", accepted->name);
    if (accepted->operand)
        printf(accepted->needs_operand ? " %s" : " [%s]", accepted->operand);
    if (accepted->operand_repeats)
        printf("...");
    for (int i = 0; i < FLAG_COUNT; i++)
        if (accepted->flags & FLAG_BIT(i))
            printf(" [%s]%s", usage_of(i).text, i == FLAG_SET ? "..." : "");
}

void syntax_print_flags(const syntax *accepted)
{
    for (int i = 0; i < FLAG_COUNT; i++)
        if (accepted->flags & FLAG_BIT(i))
            printf("  %-16s %s\n", usage_of(i).text, flags[i].help);
}
