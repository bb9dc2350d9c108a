/* An accelerator, through OpenCL or CUDA. Kernels are written in the dialect of lane/lane_gpu.h.
 *
 * Copies and launches only join a queue, and return at once. Several threads may copy and wait at
 * once; all else is for one thread at a time. If some work fails, the device remembers it and does
 * nothing more, and every later call that gives a status gives that failure. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct device device;
typedef struct device_program device_program;
typedef struct device_kernel device_kernel;
typedef struct device_buffer device_buffer;

typedef enum { DEVICE_CUDA, DEVICE_OPENCL, DEVICE_KINDS } device_kind;

typedef struct {
    device_kind kind;
    int index;      /* among those of its kind */
    char label[24]; /* as the user names it: "opencl:0" */
    char name[128]; /* as its maker does */
    char driver[128];
    bool is_gpu; /* and not a processor or a simulator */
    bool shares_host_memory;
    bool has_double, rounds_correctly; /* a device opens only with both */
    int units;                         /* multiprocessors, or cores */
    int max_group_size;
    uint64_t memory_bytes, max_buffer_bytes, local_bytes;
} device_facts;

/* MYO_UNAVAILABLE, with the reason, if there is none. */
myo_status device_count(device_kind kind, int *count, myo_error *error);
myo_status device_describe(device_kind kind, int index, device_facts *out, myo_error *error);

/* MYO_UNAVAILABLE, with the reason, if it is absent or could not give the processor's bits. */
myo_status device_open(device_kind kind, int index, device **out, myo_error *error);

/* Waits for the device, and frees its programs, kernels and memory. Accepts NULL. */
void device_close(device *self);

const device_facts *device_facts_of(const device *self);

/* ---- Kernels: they last as long as the device ---- */

/* The source follows lane/lane_gpu.h, and may include by their paths under src/ any file that is
 * named *.cl or *_gpu.h, and whatever those include. It is often no more than
 *     "#define REAL_IS_DOUBLE\n#include \"sparks/stencil.cl\"\n"
 * The same source is compiled only once.  `name` is a word for messages. */
myo_status device_compile(device *self, const char *name, const char *source, device_program **out,
                          myo_error *error);

/* The heading under which a kernel's time is counted. One that fuses both is reaction. */
typedef enum {
    DEVICE_REACTION,
    DEVICE_DIFFUSION,
    DEVICE_TRANSFER,
    DEVICE_OTHER,
    DEVICE_ACTIVITIES
} device_activity;

/* The name outlives the device. */
myo_status device_find_kernel(device_program *program, const char *name, device_activity activity,
                              device_kernel **out, myo_error *error);

/* A kernel that needs many registers allows fewer items in a group than the device does. */
int device_kernel_max_group_size(const device_kernel *kernel);

/* ---- Memory: what is not freed sooner goes with the device ---- */

/* What is left of the device's memory for buffers. */
uint64_t device_free_bytes(const device *self);

/* Refuses a need that cannot be met, before any work. `what` begins a sentence: "the tissue". */
myo_status device_require_memory(const device *self, const char *what, double bytes,
                                 double largest_buffer_bytes, myo_error *error);

/* The content is undefined. The size may be 0. */
myo_status device_allocate(device *self, size_t bytes, device_buffer **out, myo_error *error);

/* With these bytes in it, which are not needed afterwards. */
myo_status device_allocate_copy(device *self, const void *from, size_t bytes, device_buffer **out,
                                myo_error *error);

/* Pinned memory of the host, aligned to 64 bytes. Only copies with it overlap other work. */
myo_status device_allocate_host(device *self, size_t bytes, void **out, myo_error *error);

/* Both wait for all queues first, and accept NULL. */
void device_free(device *self, device_buffer *buffer);
void device_free_host(device *self, void *memory);

/* ---- Work ---- */

/* Each does its work in order, and they may overlap. Any of them takes any work. */
typedef enum { DEVICE_MAIN, DEVICE_INWARD, DEVICE_OUTWARD, DEVICE_QUEUES } device_queue;

/* Offsets are in bytes. The host's bytes are in use until the queue has been waited for. */
void device_upload(device *self, device_queue queue, device_buffer *to, size_t offset,
                   const void *from, size_t bytes);
void device_download(device *self, device_queue queue, void *to, const device_buffer *from,
                     size_t offset, size_t bytes);
void device_copy(device *self, device_queue queue, device_buffer *to, size_t to_offset,
                 const device_buffer *from, size_t from_offset, size_t bytes);
void device_zero(device *self, device_queue queue, device_buffer *to, size_t offset, size_t bytes);

/* A second or third size of 0 stands for 1. With no groups along the first axis nothing runs;
 * along the others there may be at most 65,535. */
typedef struct {
    size_t groups[3], group_size[3];
} device_grid;

/* At least `items` items along one axis. The kernel must leave out those beyond. */
static inline device_grid device_grid_over(size_t items, size_t group_size)
{
    return (device_grid){{(items + group_size - 1) / group_size}, {group_size}};
}

/* A buffer, which may be NULL, or a variable of exactly the parameter's type: a number, or a
 * struct of numbers (no bool, enum, size_t or pointer). Values are copied at once, and have at
 * most 1 kB together. */
typedef struct {
    const device_buffer *buffer;
    const void *value;
    size_t size;
} device_argument;

enum { DEVICE_MAX_ARGUMENTS = 32 };

#define DEVICE_BUFFER(name) ((device_argument){.buffer = (name)})
#define DEVICE_VALUE(variable) ((device_argument){.value = &(variable), .size = sizeof(variable)})

void device_launch(device *self, device_queue queue, device_kernel *kernel, device_grid grid,
                   const device_argument *arguments, int count);

#define DEVICE_LAUNCH(self, queue, kernel, grid, ...)                                              \
    device_launch(self, queue, kernel, grid, (const device_argument[]){__VA_ARGS__},               \
                  COUNT_OF(((const device_argument[]){__VA_ARGS__})))

/* What joins `later` from now on waits for all that is in `earlier` now. The host does not. */
void device_follow(device *self, device_queue later, device_queue earlier);

myo_status device_wait(device *self, device_queue queue, myo_error *error);
myo_status device_wait_all(device *self, myo_error *error);

/* By the device's own clock, for all work that has been waited for. Copies are transfer, except
 * those within the device. */
double device_seconds(const device *self, device_activity activity);

/* The time in all kernels. */
double device_busy_seconds(const device *self);

#endif
