/* The study files of examples/, which cmake/Embed.cmake embeds in the library.
 * examples.c offers them as myo_example_name, myo_example_summary and myo_example_study. */
#ifndef STUDY_EXAMPLES_H
#define STUDY_EXAMPLES_H

typedef struct {
    const char *name;    /* the file's, without .yaml */
    const char *summary; /* its first line, which is a comment */
    const char *yaml;
} example;

extern const example embedded_examples[];
extern const int embedded_example_count;

#endif
