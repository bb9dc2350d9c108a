/* Small anatomy files made by hand. Every image has 3 x 2 x 2 voxels that hold 1 to 12. */
#ifndef TESTS_ANATOMY_FILES_H
#define TESTS_ANATOMY_FILES_H

#include <zlib.h>

#include "support/scratch.h"

#define ONE_TO_TWELVE "\1\2\3\4\5\6\7\10\11\12\13\14"
#define NRRD_START "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 3 2 2\n"
#define NRRD_TEXT(fields) NRRD_START "encoding: text\n" fields "\n1 2 3 4 5 6\n7 8 9 10 11 12\n"

#define VTI_START(file, image)                                                                     \
    "<?xml version='1.0'?>\n<!-- it's > -->\n<VTKFile type='ImageData' " file ">\n"                \
    "<ImageData " image ">\n<Piece>\n"
#define VTI_POINTS(file, array, rest)                                                              \
    VTI_START(file, "WholeExtent='0 2 0 1 0 1' Spacing='1 2 3'")                                   \
    "<PointData>\n<DataArray type='UInt8' Name='a' " array "</DataArray>\n</PointData>\n"          \
    "</Piece>\n</ImageData>\n" rest "</VTKFile>"
#define VTI_APPENDED(file, encoding, data)                                                         \
    VTI_POINTS(file, "format='appended' offset='0'>",                                              \
               "<AppendedData encoding='" encoding "'>\n _" data "\n</AppendedData>\n")
#define VTI_TEXT(values) VTI_POINTS("", "format='ascii'>" values, "")
#define VTI_ZLIB "compressor='vtkZLibDataCompressor'"

typedef struct {
    const char *name, *bytes;
    size_t length;
} sample_file;

#define SAMPLE(name, bytes)                                                                        \
    {                                                                                              \
        name, bytes, sizeof(bytes) - 1                                                             \
    }

/* Base64 and zlib are by Python's modules. */
static const sample_file text_images[] = {
    SAMPLE("a.bbg", "# i j k type\n0 0 0 1\n1 0 0 2\n2 0 0 3\n0 1 0 4\n1 1 0 5\n2 1 0 6\n\n"
                    "0,0,1,7\n1, 0, 1, 8,\n2\t0\t1\t9\n0;1;1;10\n 1 1 1 11 # x\n2 1 1 1.2e1\n"),
    SAMPLE("a.nrrd", NRRD_TEXT("# a note\nkey:=a: b\n\nspacings: 1 2 3\n")),
    SAMPLE("a.nrrd",
           NRRD_START "Encoding: HEX\nlineskip: 1\n\nskipped\n0102030405 06\n0708090a0B0c\n"),
    SAMPLE("a.vti", VTI_TEXT("\n1 2 3 4 5 6\n7 8 9 10 11 12\n")),
    SAMPLE("a.vti", VTI_POINTS("",
                               "format='binary'><InformationKey><Value>7</Value>"
                               "</InformationKey>\nDAAAAAECAwQF\nBgcICQoLDA==\n",
                               "")),
    SAMPLE("a.vti", VTI_APPENDED(VTI_ZLIB, "base64",
                                 "AgAAAAgAAAAEAAAAEAAAAAwAAAA="
                                 "eJxjZGJmYWVj5wAAAIAAJXic4+Ti5gEAAGgAKw==")),
};

static const sample_file binary_images[] = {
    SAMPLE("a.nrrd", NRRD_START "encoding: raw\nbyte skip: -1\n\nskipped" ONE_TO_TWELVE),
    SAMPLE("a.nrrd", NRRD_START "encoding: raw\r\nbyte skip: 2\r\n\r\n\n\n" ONE_TO_TWELVE),
    SAMPLE("a.vti", VTI_APPENDED("byte_order='BigEndian' header_type='UInt64'", "raw",
                                 "\0\0\0\0\0\0\0\14" ONE_TO_TWELVE)),
};

static const sample_file mesh_files[] = {
    SAMPLE("m.pts", "4\n0 0 0\n1000 0 0\n0 1.5e3 0\n0 0 -250.5\n"),
    SAMPLE("m.elem", "2\nTt 0 1 2 3 7\n\nTr 3 2 1\n"),
    SAMPLE("m.lon", "2\n1 0 0 0 1 0\n0 0.5 0 0 0 -2\n"),
};

static inline text bytes_of(const sample_file *file)
{
    text out = {0};
    text_add_bytes(&out, file->bytes, file->length);
    return out;
}

static inline void save_bytes(const scratch *place, const char *name, const void *bytes,
                              size_t length)
{
    const file_path path = scratch_path(place, name);
    (void)remove(path.text); /* some file systems flush a file that is overwritten */
    FILE *stream = fopen(path.text, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, length, stream), length);
    assert_int_equal(fclose(stream), 0);
}

static inline void add_gzipped(text *out, const void *bytes, size_t length)
{
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = (uInt)length};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, 0), Z_OK);
    for (int result = Z_OK; result == Z_OK;) {
        Bytef block[4096];
        stream.next_out = block;
        stream.avail_out = sizeof block;
        result = deflate(&stream, Z_FINISH);
        text_add_bytes(out, block, sizeof block - stream.avail_out);
    }
    assert_int_equal(deflateEnd(&stream), Z_OK);
}

static inline void put_bits(text *file, size_t offset, int bytes, uint64_t bits, bool big_endian)
{
    for (int i = 0; i < bytes; i++)
        file->bytes[offset + (size_t)(big_endian ? bytes - 1 - i : i)] = (char)(bits >> 8 * i);
}

static inline void put_float(text *file, size_t offset, float value, bool big_endian)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_bits(file, offset, sizeof bits, bits, big_endian);
}

/* NIfTI-1 of int32, with voxels of 1 x 2 x 3 um and neither form. */
static inline text nifti_file(bool big_endian)
{
    static const char zeros[352 + 12 * 4];
    text out = {0};
    text_add_bytes(&out, zeros, sizeof zeros);
    put_bits(&out, 0, 4, 348, big_endian);
    for (size_t i = 0; i < 4; i++) {
        put_bits(&out, 40 + 2 * i, 2, i < 2 ? 3 : 2, big_endian);
        put_float(&out, 76 + 4 * i, (float)i, big_endian);
    }
    put_bits(&out, 70, 2, 8, big_endian);
    put_float(&out, 108, 352, big_endian);
    out.bytes[123] = 3 | 8;
    memcpy(out.bytes + 344, "n+1", 4);
    for (size_t i = 0; i < 12; i++)
        put_bits(&out, 352 + 4 * i, 4, i + 1, big_endian);
    return out;
}

#endif
