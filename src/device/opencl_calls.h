/* The calls of OpenCL that are used. */
#ifndef DEVICE_OPENCL_CALLS_H
#define DEVICE_OPENCL_CALLS_H

/* clang-format off */
#define OPENCL_WORK_CALLS(each)                                                                    \
    each(clCreateContext)                                                                          \
    each(clReleaseContext) each(clCreateCommandQueue) each(clReleaseCommandQueue)                  \
    each(clCreateProgramWithSource) each(clCreateProgramWithBinary) each(clBuildProgram)           \
    each(clGetProgramInfo) each(clGetProgramBuildInfo) each(clReleaseProgram) each(clCreateKernel) \
    each(clGetKernelWorkGroupInfo) each(clSetKernelArg) each(clReleaseKernel) each(clCreateBuffer) \
    each(clReleaseMemObject) each(clEnqueueMapBuffer) each(clEnqueueUnmapMemObject)                \
    each(clEnqueueWriteBuffer) each(clEnqueueReadBuffer) each(clEnqueueCopyBuffer)                 \
    each(clEnqueueFillBuffer) each(clEnqueueNDRangeKernel) each(clEnqueueMarkerWithWaitList)       \
    each(clEnqueueBarrierWithWaitList) each(clFlush) each(clFinish) each(clGetEventInfo)           \
    each(clGetEventProfilingInfo) each(clReleaseEvent)

#define OPENCL_CALLS(each)                                                                         \
    each(clGetPlatformIDs) each(clGetDeviceIDs) each(clGetDeviceInfo) OPENCL_WORK_CALLS(each)
/* clang-format on */

#endif
