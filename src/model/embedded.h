/* The model files of models/, which cmake/Embed.cmake embeds in the library, sorted by name. */
#ifndef MODEL_EMBEDDED_H
#define MODEL_EMBEDDED_H

typedef struct {
    const char *name;    /* the file's, without .mmt */
    const char *summary; /* what follows `name:` in its header */
    const char *source;
} embedded_model;

extern const embedded_model embedded_models[];
extern const int embedded_model_count;

#endif
