/* A MOCK of OpenCL with one device, which lacks double precision and can do nothing. */
#include <stdio.h>
#include <string.h>

#define CL_TARGET_OPENCL_VERSION 120
#pragma GCC visibility push(default)
#include <CL/cl.h>

#include "device/opencl_calls.h"

static char handle;

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    (void)num_entries;
    *platforms = (cl_platform_id)&handle;
    *num_platforms = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    (void)platform, (void)device_type, (void)num_entries;
    *devices = (cl_device_id)&handle;
    *num_devices = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    (void)device;
    if (param_value_size_ret)
        *param_value_size_ret = param_value_size;
    memset(param_value, 0, param_value_size);
    if (param_name == CL_DEVICE_NAME)
        (void)snprintf(param_value, param_value_size, "a mock");
    return CL_SUCCESS;
}

/* The other calls only have to exist. */
#define ABSENT(name) const char mock_##name __asm__(#name) = 0;
OPENCL_WORK_CALLS(ABSENT)
