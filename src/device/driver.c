#include "device/driver.h"

#include <string.h>

myo_status driver_blame_log(const char *compiler, const char *log, myo_error *error)
{
    const char *first = strstr(log, "error");
    return FAIL(error, MYO_UNAVAILABLE, "%s cannot compile it: %.300s", compiler,
                first ? first : log);
}
