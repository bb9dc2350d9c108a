/* The random draws of a dyad's step: which channels each moves, and with which probability. */
#ifndef DYAD_DRAWS_H
#define DYAD_DRAWS_H

/* The RyR states. Only O1 conducts; calsequestrin inhibits C2 and C3. */
typedef enum { RYR_C1, RYR_O1, RYR_C2, RYR_C3, RYR_STATES } ryr_state;

/* The ten binomial draws of a dyad's step, in pairs that share out one pool of channels. */
typedef enum {
    DRAW_C1_O1,
    DRAW_C1_C2,
    DRAW_O1_C1,
    DRAW_O1_C3,
    DRAW_C2_C3,
    DRAW_C2_C1,
    DRAW_C3_C2,
    DRAW_C3_O1,
    DRAW_LTYPE,
    DRAW_LTYPE_PHOSPHORYLATED,
    STEP_DRAWS,
    DRAW_INITIAL_C2 = STEP_DRAWS
} dyad_draw;

typedef enum {
    EXIT_OPENING,
    EXIT_CLOSING,
    EXIT_INHIBITION_UNLESS_OPENED,
    EXIT_INHIBITION_UNLESS_CLOSED,
    EXIT_RECOVERY_UNLESS_OPENED,
    EXIT_RECOVERY_UNLESS_CLOSED,
    EXIT_LTYPE,
    EXIT_LTYPE_PHOSPHORYLATED,
    EXIT_KINDS
} exit_kind;

static inline exit_kind draw_exit(int draw)
{
    switch (draw) {
    case DRAW_C1_O1:
    case DRAW_C2_C3:
        return EXIT_OPENING;
    case DRAW_O1_C1:
    case DRAW_C3_C2:
        return EXIT_CLOSING;
    case DRAW_C1_C2:
        return EXIT_INHIBITION_UNLESS_OPENED;
    case DRAW_O1_C3:
        return EXIT_INHIBITION_UNLESS_CLOSED;
    case DRAW_C2_C1:
        return EXIT_RECOVERY_UNLESS_OPENED;
    case DRAW_C3_O1:
        return EXIT_RECOVERY_UNLESS_CLOSED;
    case DRAW_LTYPE:
        return EXIT_LTYPE;
    default:
        return EXIT_LTYPE_PHOSPHORYLATED;
    }
}

/* The RyR state that channels leave; shut L-type channels are pool 0. */
static inline int draw_from(int draw)
{
    return draw / 2 % RYR_STATES;
}

/* The first draw of a pair opens or closes, and the second inhibits or recovers. Open L-type
 * channels are pool 0, or pool 1 if they are phosphorylated. */
static inline int draw_to(int draw)
{
    return draw < DRAW_LTYPE ? draw_from(draw) ^ (draw % 2 ? RYR_C2 : RYR_O1) : draw % 2;
}

#endif
