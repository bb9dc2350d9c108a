# What the library needs to compile kernels at run time.
set(MYO_KERNEL_FLAGS -O2)

myo_embed(myoscale_core FOLDER src/lane NAMES lane* maths real generated EXTENSION h
    SUMMARY "^/\\* ([^\r\n]+)" HEADER kernel/toolchain.h TYPE lane_header TABLE lane_header)
foreach(flags MYO_KERNEL_FLAGS MYO_FLAGS_avx2 MYO_FLAGS_avx512)
    string(TOUPPER ${flags} macro)
    list(JOIN ${flags} " " words)
    set_property(SOURCE src/kernel/toolchain.c APPEND PROPERTY
        COMPILE_DEFINITIONS ${macro}="${words}")
endforeach()
