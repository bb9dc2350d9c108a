/* Devices through OpenCL 1.2, whose loader is found at run time. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "base/number.h"
#include "device/driver.h"
#include "device/opencl_calls.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

#define AS_POINTER(name) __typeof__(name) *(name);
#define AS_SYMBOL(name) {#name, (void *)&cl.name},

static struct {
    OPENCL_CALLS(AS_POINTER)
    myo_status status;
    myo_error reason;
    cl_device_id devices[MOST_DEVICES];
    int count;
} cl;

struct driver_session {
    cl_device_id id;
    cl_context context;
    cl_command_queue queues[DEVICE_QUEUES];
};

static const char build_options[] =
    "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -cl-denorms-are-zero -w";

static myo_status checked(cl_int code, const char *call, myo_error *error)
{
    const bool lacks_memory =
        code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS)
        return MYO_OK;
    return FAIL(error, lacks_memory ? MYO_NO_MEMORY : MYO_IO, "%s failed with OpenCL error %d%s",
                call, code, lacks_memory ? ": out of memory" : "");
}

#define CALL(name, ...) checked(cl.name(__VA_ARGS__), #name, error)

static myo_status list_devices(myo_error *error)
{
    const library_symbol symbols[] = {OPENCL_CALLS(AS_SYMBOL)};
    TRY(library_load((const char *[]){"libOpenCL.so.1", "libOpenCL.so", NULL}, symbols,
                     COUNT_OF(symbols), error));
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (cl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0)
        return FAIL(error, MYO_UNAVAILABLE, "no OpenCL driver is installed");
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS && cl.count < MOST_DEVICES; i++) {
        const cl_uint room = (cl_uint)(MOST_DEVICES - cl.count);
        cl_uint found = 0;
        if (cl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, cl.devices + cl.count,
                              &found) == CL_SUCCESS)
            cl.count += (int)(found < room ? found : room);
    }
    return cl.count > 0 ? MYO_OK : FAIL(error, MYO_UNAVAILABLE, "no OpenCL driver finds a device");
}

static void load_once(void)
{
    cl.status = list_devices(&cl.reason);
}

static myo_status count_devices(int *count, myo_error *error)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    (void)pthread_once(&loaded, load_once);
    *count = cl.count;
    return cl.status == MYO_OK ? MYO_OK : FAIL(error, MYO_UNAVAILABLE, "%s", cl.reason.message);
}

#define ASK(what, value)                                                                           \
    CALL(clGetDeviceInfo, cl.devices[index], what, sizeof(value), &(value), NULL)

static myo_status describe(int index, device_facts *out, myo_error *error)
{
    char name[1024], version[1024];
    cl_device_type type;
    cl_device_fp_config of_floats, of_doubles = 0;
    cl_bool is_unified;
    cl_uint units;
    size_t group_size;
    TRY(ASK(CL_DEVICE_NAME, name));
    TRY(ASK(CL_DRIVER_VERSION, version));
    TRY(ASK(CL_DEVICE_TYPE, type));
    TRY(ASK(CL_DEVICE_SINGLE_FP_CONFIG, of_floats));
    (void)ASK(CL_DEVICE_DOUBLE_FP_CONFIG, of_doubles); /* old devices without it do not answer */
    TRY(ASK(CL_DEVICE_HOST_UNIFIED_MEMORY, is_unified));
    TRY(ASK(CL_DEVICE_MAX_COMPUTE_UNITS, units));
    TRY(ASK(CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size));
    TRY(ASK(CL_DEVICE_GLOBAL_MEM_SIZE, out->memory_bytes));
    TRY(ASK(CL_DEVICE_MAX_MEM_ALLOC_SIZE, out->max_buffer_bytes));
    TRY(ASK(CL_DEVICE_LOCAL_MEM_SIZE, out->local_bytes));
    portable_snprintf(out->name, sizeof out->name, "%.127s", name);
    portable_snprintf(out->driver, sizeof out->driver, "OpenCL driver %.100s", version);
    out->is_gpu =
        type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR) && !(type & CL_DEVICE_TYPE_CPU);
    out->shares_host_memory = is_unified;
    out->has_double = of_doubles != 0;
    out->rounds_correctly =
        of_floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT || strstr(name, "Oclgrind");
    out->units = (int)units;
    out->max_group_size = (int)group_size;
    return MYO_OK;
}

static myo_status open_session(int index, driver_session **out, uint64_t *taken_bytes,
                               myo_error *error)
{
    driver_session *self = *out = calloc(1, sizeof *self);
    if (!self)
        return FAIL_NO_MEMORY(error);
    cl_int code;
    *taken_bytes = 0;
    self->id = cl.devices[index];
    self->context = cl.clCreateContext(NULL, 1, &self->id, NULL, NULL, &code);
    TRY(checked(code, "clCreateContext", error));
    for (int i = 0; i < DEVICE_QUEUES; i++) {
        self->queues[i] =
            cl.clCreateCommandQueue(self->context, self->id, CL_QUEUE_PROFILING_ENABLE, &code);
        TRY(checked(code, "clCreateCommandQueue", error));
    }
    return MYO_OK;
}

static void close_session(driver_session *self)
{
    for (int i = 0; i < DEVICE_QUEUES && self->queues[i]; i++)
        (void)cl.clReleaseCommandQueue(self->queues[i]);
    if (self->context)
        (void)cl.clReleaseContext(self->context);
    free(self);
}

static myo_status build(const driver_session *self, cl_program program, myo_error *error)
{
    const cl_int code = cl.clBuildProgram(program, 1, &self->id, build_options, NULL, NULL);
    if (code != CL_BUILD_PROGRAM_FAILURE)
        return checked(code, "clBuildProgram", error);
    size_t size;
    TRY(CALL(clGetProgramBuildInfo, program, self->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = calloc(size + 1, 1);
    myo_status status =
        log ? CALL(clGetProgramBuildInfo, program, self->id, CL_PROGRAM_BUILD_LOG, size, log, NULL)
            : FAIL_NO_MEMORY(error);
    if (status == MYO_OK)
        status = driver_blame_log("OpenCL", log, error);
    free(log);
    return status;
}

static myo_status take_binary(cl_program program, text *binary, myo_error *error)
{
    size_t size;
    TRY(CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    *binary = (text){calloc(size + 1, 1), size, size + 1};
    if (!binary->bytes)
        return FAIL_NO_MEMORY(error);
    return CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof binary->bytes,
                (void *)&binary->bytes, NULL);
}

static myo_status compile(driver_session *self, const char *source, text *binary, myo_error *error)
{
    cl_int code;
    cl_program program = cl.clCreateProgramWithSource(self->context, 1, &source, NULL, &code);
    TRY(checked(code, "clCreateProgramWithSource", error));
    myo_status status = build(self, program, error);
    if (status == MYO_OK)
        status = take_binary(program, binary, error);
    (void)cl.clReleaseProgram(program);
    return status;
}

static myo_status load(driver_session *self, const text *binary, void **program, myo_error *error)
{
    cl_int code;
    const unsigned char *bytes = (const unsigned char *)binary->bytes;
    *program = cl.clCreateProgramWithBinary(self->context, 1, &self->id, &binary->length, &bytes,
                                            NULL, &code);
    TRY(checked(code, "clCreateProgramWithBinary", error));
    const myo_status status = build(self, *program, error);
    if (status != MYO_OK)
        (void)cl.clReleaseProgram(*program);
    return status;
}

static void unload(driver_session *self, void *program)
{
    (void)self;
    (void)cl.clReleaseProgram(program);
}

static void forget(driver_session *self, void *kernel)
{
    (void)self;
    (void)cl.clReleaseKernel(kernel);
}

static myo_status find(driver_session *self, void *program, const char *name, void **kernel,
                       int *max_group_size, myo_error *error)
{
    cl_int code;
    *kernel = cl.clCreateKernel(program, name, &code);
    TRY(checked(code, "clCreateKernel", error));
    size_t most = 0;
    const myo_status status = CALL(clGetKernelWorkGroupInfo, *kernel, self->id,
                                   CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    *max_group_size = (int)most;
    if (status != MYO_OK)
        forget(self, *kernel);
    return status;
}

static myo_status allocate(driver_session *self, size_t bytes, void **handle, void **host,
                           myo_error *error)
{
    cl_int code;
    *handle = cl.clCreateBuffer(
        self->context, CL_MEM_READ_WRITE | (host ? CL_MEM_ALLOC_HOST_PTR : 0), bytes, NULL, &code);
    TRY(checked(code, "clCreateBuffer", error));
    if (host)
        *host = cl.clEnqueueMapBuffer(self->queues[DEVICE_MAIN], *handle, CL_TRUE,
                                      CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS)
        (void)cl.clReleaseMemObject(*handle);
    return checked(code, "clEnqueueMapBuffer", error);
}

static void release(driver_session *self, void *handle, void *host)
{
    if (host && cl.clEnqueueUnmapMemObject(self->queues[DEVICE_MAIN], handle, host, 0, NULL,
                                           NULL) == CL_SUCCESS)
        (void)cl.clFinish(self->queues[DEVICE_MAIN]);
    (void)cl.clReleaseMemObject(handle);
}

static myo_status launch(cl_command_queue queue, const driver_work *work, cl_event *mark,
                         myo_error *error)
{
    size_t items[3];
    for (int axis = 0; axis < 3; axis++)
        items[axis] = work->grid.groups[axis] * work->grid.group_size[axis];
    for (int i = 0; i < work->argument_count; i++)
        TRY(CALL(clSetKernelArg, work->kernel, (cl_uint)i, work->argument_bytes[i],
                 work->arguments[i]));
    return CALL(clEnqueueNDRangeKernel, queue, work->kernel, 3, NULL, items, work->grid.group_size,
                0, NULL, mark);
}

static myo_status submit(cl_command_queue queue, const driver_work *work, cl_event *mark,
                         myo_error *error)
{
    static const cl_uchar zero = 0;
    switch (work->kind) {
    case WORK_UPLOAD:
        return CALL(clEnqueueWriteBuffer, queue, work->to, CL_FALSE, work->to_offset, work->bytes,
                    work->host, 0, NULL, mark);
    case WORK_DOWNLOAD:
        return CALL(clEnqueueReadBuffer, queue, work->from, CL_FALSE, work->from_offset,
                    work->bytes, work->host, 0, NULL, mark);
    case WORK_COPY:
        return CALL(clEnqueueCopyBuffer, queue, work->from, work->to, work->from_offset,
                    work->to_offset, work->bytes, 0, NULL, mark);
    case WORK_ZERO:
        return CALL(clEnqueueFillBuffer, queue, work->to, &zero, sizeof zero, work->to_offset,
                    work->bytes, 0, NULL, mark);
    default:
        return launch(queue, work, mark, error);
    }
}

static myo_status enqueue(driver_session *self, device_queue queue, const driver_work *work,
                          void **mark, myo_error *error)
{
    cl_event event;
    TRY(submit(self->queues[queue], work, &event, error));
    *mark = event;
    return CALL(clFlush, self->queues[queue]);
}

static myo_status time_of(cl_event event, double *seconds, myo_error *error)
{
    cl_int outcome;
    cl_ulong began_ns, ended_ns;
    TRY(CALL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome,
             NULL));
    TRY(checked(outcome, "its work", error));
    TRY(CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof began_ns, &began_ns,
             NULL));
    TRY(CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof ended_ns, &ended_ns,
             NULL));
    *seconds = 1e-9 * (double)(ended_ns - began_ns);
    return MYO_OK;
}

static myo_status collect(driver_session *self, void *mark, double *seconds, myo_error *error)
{
    (void)self;
    const myo_status status = time_of(mark, seconds, error);
    (void)cl.clReleaseEvent(mark);
    return status;
}

static myo_status follow(driver_session *self, device_queue later, device_queue earlier,
                         myo_error *error)
{
    cl_event reached;
    TRY(CALL(clEnqueueMarkerWithWaitList, self->queues[earlier], 0, NULL, &reached));
    myo_status status = CALL(clFlush, self->queues[earlier]);
    if (status == MYO_OK)
        status = CALL(clEnqueueBarrierWithWaitList, self->queues[later], 1, &reached, NULL);
    (void)cl.clReleaseEvent(reached);
    return status;
}

static myo_status finish(driver_session *self, device_queue queue, myo_error *error)
{
    return CALL(clFinish, self->queues[queue]);
}

const device_driver opencl_driver = {"OpenCL",      "opencl", count_devices, describe, open_session,
                                     close_session, compile,  load,          unload,   find,
                                     forget,        allocate, release,       enqueue,  collect,
                                     follow,        finish};
