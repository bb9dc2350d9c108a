#include "formats/volume_formats.h"

myo_status volume_read_vti(input *in, volume *out)
{
    (void)out;
    return INPUT_FAIL(in, ".vti cannot be read yet");
}
