/* Changing an HDF5 file from one sound state to the next.
 *
 * New blocks lie past all that the file's structure refers to, so they are harmless. The changes to
 * old blocks are held back, then written as a journal at the end of the file, and only then made.
 * If that moment is cut short, the journal completes it. */
#ifndef FORMATS_HDF_JOURNAL_H
#define FORMATS_HDF_JOURNAL_H

#include "formats/hdf_file.h"

/* Reads the journal, if the file ends with a whole one, as changes to be held. */
void hdf_journal_read(int descriptor, text *held);

/* The first half of a commit. Returns an errno, or 0. */
int hdf_journal_write(const hdf_file *file);

/* Call it after H5Fflush. Returns whether it went well; the file has the cause if not. */
bool hdf_journal_commit(hdf_file *file);

#endif
