#include "model/usual_names.h"

#include <string.h>

static const struct {
    const char *name, *label;
    const char *spellings, *guesses;
    const char *terms; /* Oxford metadata terms, between "membrane_" and "_current" */
} currents[] = {
    {"INa", "fast sodium current", "ina inaf inafast", "", "fastsodium"},
    {"INaL", "late sodium current", "inal inalate", "inap ipna", "persistentsodium latesodium"},
    {"ICaL", "L-type calcium current", "ical icalca ilcaca", "ica ilca isi is isica",
     "ltypecalcium"},
    {"ICaNa", "L-type sodium current", "icana icalna", "ilcana isina", "ltypecalciumchannelsodium"},
    {"ICaK", "L-type potassium current", "icak icalk", "ilcak isik",
     "ltypecalciumchannelpotassium"},
    {"ICaT", "T-type calcium current", "icat", "", "ttypecalcium"},
    {"IKr", "rapid delayed rectifier current", "ikr", "", "rapiddelayedrectifierpotassium"},
    {"IKs", "slow delayed rectifier current", "iks", "", "slowdelayedrectifierpotassium"},
    {"IKur", "ultrarapid delayed rectifier current", "ikur", "",
     "ultrarapiddelayedrectifierpotassium"},
    {"IK", "delayed rectifier current", "ik", "", "potassium delayedrectifierpotassium"},
    {"IK1", "inward rectifier current", "ik1", "iki", "inwardrectifierpotassium"},
    {"Ito", "transient outward current", "ito ito1 itof itos itofast itoslow iktof iktos", "it",
     "transientoutward fasttransientoutward slowtransientoutward"},
    {"IKp", "plateau potassium current", "ikp", "", "plateaupotassium"},
    {"IKATP", "ATP-sensitive potassium current", "ikatp", "", "atpdependentpotassium"},
    {"IKACh", "acetylcholine-sensitive potassium current", "ikach", "", ""},
    {"If", "funny current", "if ifna ifk", "", "hyperpolarisationactivatedfunny*"},
    {"INaCa", "sodium-calcium exchange current", "inaca incx inacass inacai", "",
     "sodiumcalciumexchanger*"},
    {"INaK", "sodium-potassium pump current", "inak", "ip", "sodiumpotassiumpump"},
    {"IpCa", "sarcolemmal calcium pump current", "ipca icap ipmca", "", "calciumpump"},
    {"IpK", "potassium pump current", "ipk", "", "potassiumpump"},
    {"INab", "background sodium current", "inab ibna inabk", "", "backgroundsodium"},
    {"ICab", "background calcium current", "icab ibca icabk", "", "backgroundcalcium"},
    {"IKb", "background potassium current", "ikb ibk", "", "backgroundpotassium"},
    {"IClCa", "calcium-activated chloride current", "iclca", "", "calciumactivatedchloride"},
    {"IClb", "background chloride current", "iclb ibcl iclbk", "", "backgroundchloride"},
};

const char *short_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

typedef struct {
    char text[MODEL_MAX_NAME + 1];
} plain_name;

static plain_name make_plain(const char *name, size_t length)
{
    plain_name plain = {""};
    for (size_t i = 0, kept = 0; i < length && kept < MODEL_MAX_NAME; i++)
        if (name[i] != '_')
            plain.text[kept++] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] + 32 : name[i]);
    return plain;
}

static bool is_among(const char *plain, const char *words)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        const bool is_open = words[length - 1] == '*';
        if (strncmp(plain, words, length - is_open) == 0 && (is_open || !plain[length]))
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool name_is_among(const char *name, const char *words)
{
    name = short_name(name);
    return is_among(make_plain(name, strlen(name)).text, words);
}

bool name_suggests_current(const char *name)
{
    return name_is_among(name, "i* xi*");
}

bool name_suggests_stimulus(const char *name)
{
    return name_is_among(name, "istim* jstim* stim stimulus stimcurrent stimuluscurrent ist "
                               "iapp* iext iinj* ipulse");
}

static usual_current current_spelt(const char *name, size_t length)
{
    const plain_name plain = make_plain(name, length);
    const char *spelling = plain.text + (plain.text[0] == 'x');
    for (int i = 0; i < COUNT_OF(currents); i++)
        if (is_among(spelling, currents[i].spellings) || is_among(spelling, currents[i].guesses))
            return (usual_current){currents[i].name, is_among(spelling, currents[i].guesses)};
    return (usual_current){0};
}

static usual_current current_annotated(const char *term)
{
    static const char head[] = "membrane_", tail[] = "_current";
    const size_t length = strlen(term), ends = strlen(head) + strlen(tail);
    if (length <= ends || strncmp(term, head, strlen(head)) != 0 ||
        strcmp(term + length - strlen(tail), tail) != 0)
        return current_spelt(term, length); /* a Myokit label, such as I_Kr */
    const plain_name plain = make_plain(term + strlen(head), length - ends);
    for (int i = 0; i < COUNT_OF(currents); i++)
        if (is_among(plain.text, currents[i].terms))
            return (usual_current){currents[i].name};
    return (usual_current){0};
}

usual_current usual_current_of(const model_variable *variable)
{
    usual_current found = {0};
    for (int i = 0; !found.name && i < MODEL_MAX_TERMS && variable->terms[i]; i++)
        found = current_annotated(variable->terms[i]);
    const char *name = short_name(variable->name), *suffix = strrchr(name, '_');
    if (!found.name)
        found = current_spelt(name, strlen(name));
    if (!found.name && suffix && name_is_among(suffix, "junc jn jct j sl ss i cyt ds"))
        found = current_spelt(name, (size_t)(suffix - name));
    return found;
}

const char *usual_current_label(const char *name)
{
    for (int i = 0; i < COUNT_OF(currents); i++)
        if (strcmp(name, currents[i].name) == 0)
            return currents[i].label;
    return NULL;
}

bool current_goes_with(const char *current, const char *scaled)
{
    return strcmp(current, scaled) == 0 ||
           (strcmp(scaled, "ICaL") == 0 &&
            (strcmp(current, "ICaNa") == 0 || strcmp(current, "ICaK") == 0));
}
