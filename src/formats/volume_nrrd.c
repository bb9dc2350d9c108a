#include "formats/volume_formats.h"

myo_status volume_read_nrrd(input *in, volume *out)
{
    (void)out;
    return INPUT_FAIL(in, "NRRD cannot be read yet");
}
