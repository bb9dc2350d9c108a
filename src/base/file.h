/* Writing files so that a full disk or a kill never leaves a half-written one under its name. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

enum { FILE_PATH_SIZE = 4096 };

typedef struct {
    char text[FILE_PATH_SIZE];
} file_path;

/* Formats a path, and fails if it is too long. */
myo_status file_path_printf(file_path *out, myo_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

#define FILE_DRAFT_ENDING ".part"

/* A file under a temporary name. Write to `stream` unchecked: file_commit sees any failure. */
typedef struct {
    FILE *stream;
    file_path path, temporary;
} file_draft;

myo_status file_begin(file_draft *draft, const char *path, myo_error *error);

/* Closes the draft and renames it. On failure it is removed, and an older file stays whole. */
myo_status file_commit(file_draft *draft, myo_error *error);

/* The same, and the file also survives a crash of the machine. */
myo_status file_commit_durably(file_draft *draft, myo_error *error);

/* Closes and removes the draft, if it is open. */
void file_abandon(file_draft *draft);

/* Waits until a file, or a folder's list of names, is on the disk. */
myo_status file_sync(const char *path, myo_error *error);

/* These return an errno, or 0. What lies past the end reads as zeros. */
int file_sync_open(int descriptor);
int file_read_at(int descriptor, int64_t place, void *bytes, size_t length);
int file_write_at(int descriptor, int64_t place, const void *bytes, size_t length);

/* file_begin, one write, file_commit. */
myo_status file_write(const char *path, const void *bytes, size_t length, myo_error *error);

/* Makes a folder and its parents; one that exists is fine. */
myo_status file_make_folder(const char *path, myo_error *error);

#endif
