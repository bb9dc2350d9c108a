#include <sys/stat.h>

#include "formats/mesh.h"
#include "formats/volume.h"
#include "support/anatomy_files.h"

static myo_error error;

static myo_status read_bytes(const scratch *place, const char *name, const text *file, volume *out)
{
    save_bytes(place, name, text_string(file), file->length);
    return volume_read(scratch_path(place, name).text, out, &error);
}

static myo_status read_string(const scratch *place, const char *name, const char *string,
                              volume *out)
{
    return read_bytes(place, name, &(text){(char *)string, strlen(string)}, out);
}

static void expect_one_to_twelve(myo_status status, volume *image)
{
    assert_ok(status);
    assert_memory_equal(image->size, ((int64_t[]){3, 2, 2}), sizeof image->size);
    for (int i = 0; i < 12; i++)
        assert_near(image->arrays[0].values[i], i + 1, 0);
    volume_free(image);
}

static void expect_refusal(myo_status status, volume *image, const char *message)
{
    volume_free(image);
    assert_int_not_equal(status, MYO_OK);
    assert_contains(error.message, message);
}

/* Rows are the three steps and the origin. */
static void expect_geometry(const volume *image, const double rows[4][3])
{
    for (int row = 0; row < 4; row++)
        for (int i = 0; i < 3; i++)
            assert_near(row < 3 ? image->steps[row][i] : image->origin[i], rows[row][i], 1e-6);
}

enum { CLEAN, CRLF_WITH_BOM, CR, NO_LAST_NEWLINE, UTF16, GZIP_IN_TWO_MEMBERS, WAYS_TO_SAVE };

static text saved_as(const sample_file *file, int way)
{
    text out = {0};
    if (way == GZIP_IN_TWO_MEMBERS) {
        add_gzipped(&out, file->bytes, 5);
        add_gzipped(&out, file->bytes + 5, file->length - 5);
        return out;
    }
    text_add(&out, way == CRLF_WITH_BOM ? "\xef\xbb\xbf" : way == UTF16 ? "\xff\xfe" : "");
    for (size_t i = 0; i < file->length; i++) {
        const bool ends_line = file->bytes[i] == '\n';
        if (ends_line && (way == CRLF_WITH_BOM || way == CR))
            text_add(&out, way == CR ? "\r" : "\r\n");
        else if (!(ends_line && way == NO_LAST_NEWLINE && i + 1 == file->length))
            text_add_bytes(&out, (char[]){file->bytes[i], 0}, way == UTF16 ? 2 : 1);
    }
    return out;
}

static void images_read_alike_however_they_are_saved(void **state)
{
    volume image;
    for (int way = 0; way < WAYS_TO_SAVE; way++)
        for (int i = 0; i < COUNT_OF(text_images); i++) {
            text file = saved_as(&text_images[i], way);
            expect_one_to_twelve(read_bytes(*state, "NO ENDING", &file, &image), &image);
            text_free(&file);
        }
    for (int i = 0; i < 2 * COUNT_OF(binary_images); i++) {
        text file = saved_as(&binary_images[i / 2], i % 2 ? GZIP_IN_TWO_MEMBERS : CLEAN);
        expect_one_to_twelve(read_bytes(*state, "a", &file, &image), &image);
        text_free(&file);
    }
}

static void a_bbg_has_its_box_labels_and_fibres(void **state)
{
    volume image;
    assert_ok(read_string(*state, "A.BBG",
                          "x,y,z,status,f1,f2,f3\n5,7,9,2,0.5,0,-1\n4 7 9 0\n4;7;10;1;0;0,25;0",
                          &image));
    expect_geometry(&image, (const double[4][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {4, 7, 9}});
    assert_false(image.has_spacing);
    assert_string_equal(image.arrays[1].name, "fibres");
    assert_memory_equal(image.arrays[0].values, ((float[]){0, 2, 1, 0}), 4 * sizeof(float));
    assert_memory_equal(image.arrays[1].values, ((float[12]){0, 0, 0, 0.5f, 0, -1, 0, 0.25f}),
                        12 * sizeof(float));
    volume_free(&image);
}

static void nifti_prefers_the_sform_then_the_qform(void **state)
{
    static const double expected[3][4][3] = {
        {{-1, 0, 0}, {0, 2, 0}, {0, 0, 3}, {1, -1, -1.5}},
        {{0, 1, 0}, {0, 0, 2}, {-3, 0, 0}, {7, 0, 0}}, /* a third of a turn about (1, 1, 1) */
        {{0, 0, 4}, {-5, 0, 0}, {0, 6, 0}, {0, 8, 0}}};
    static const float rows[12] = {0, -5, 0, 0, 0, 0, 6, 8, 4, 0, 0, 0};
    for (int big = 0; big < 2; big++) {
        text file = nifti_file(big);
        put_float(&file, 76, -1, big);
        for (size_t i = 0; i < 4; i++)
            put_float(&file, 256 + 4 * i, i < 3 ? 0.5f : 7, big);
        for (size_t i = 0; i < 12; i++)
            put_float(&file, 280 + 4 * i, rows[i], big);
        for (int forms = 0; forms < 3; forms++) {
            put_bits(&file, 252, 2, forms >= 1, big);
            put_bits(&file, 254, 2, forms >= 2, big);
            volume image;
            assert_ok(read_bytes(*state, "a.nii", &file, &image));
            expect_geometry(&image, expected[forms]);
            assert_near(image.mm_per_unit, 0.001, 0);
            assert_int_equal(image.space, forms ? SPACE_RAS : SPACE_UNNAMED);
            expect_one_to_twelve(MYO_OK, &image);
        }
        text_free(&file);
    }
}

static void nifti_is_scaled_and_its_vectors_are_gathered(void **state)
{
    text file = nifti_file(false);
    static const int dim[] = {5, 1, 2, 2, 1, 3};
    for (size_t i = 0; i < 6; i++)
        put_bits(&file, 40 + 2 * i, 2, (uint64_t)dim[i], false);
    put_float(&file, 112, -0.5f, false);
    put_float(&file, 116, 10, false);
    file.bytes[123] = 0;
    volume image;
    assert_ok(read_bytes(*state, "a.nii", &file, &image));
    assert_near(image.mm_per_unit, 0, 0);
    assert_int_equal(image.arrays[0].components, 3);
    for (int voxel = 0; voxel < 4; voxel++)
        for (int i = 0; i < 3; i++)
            assert_near(image.arrays[0].values[3 * voxel + i], 10 - 0.5 * (4 * i + voxel + 1), 0);
    volume_free(&image);
    text_free(&file);
}

static void detached_data_are_found(void **state)
{
    text file = nifti_file(true), packed = {0};
    memcpy(file.bytes + 344, "ni1", 4);
    put_float(&file, 108, 0, true);
    volume image;
    expect_refusal(read_bytes(*state, "b.HDR", &file, &image), &image, ".img file");
    add_gzipped(&packed, file.bytes + 352, 48);
    expect_one_to_twelve(read_bytes(*state, "b.IMG.gz", &packed, &image), &image);
    expect_one_to_twelve(
        read_string(*state, "b.nhdr",
                    "NRRD0005\ntype: signed int\ndimension: 3\nsizes: 3 2 2\nendian: "
                    "big\nencoding: gz\nbyteskip: -1\ndatafile: ./b.IMG.gz",
                    &image),
        &image);
    text_free(&file);
    text_free(&packed);
}

static void nrrd_tells_its_axes_and_unit(void **state)
{
    static const struct {
        const char *file;
        double mm_per_unit, rows[4][3];
    } cases[] = {
        {NRRD_TEXT("spacings: 1 -2 3\n"), 0, {{1, 0, 0}, {0, -2, 0}, {0, 0, 3}}},
        {NRRD_TEXT("spacings: 1 2 3\nunits: \"cm\" \"mm\" \"microns\"\naxis mins: 1 0 nan\n"
                   "centers: cell node node\n"),
         10,
         {{1, 0, 0}, {0, 0.2, 0}, {0, 0, 0.0003}, {1.5, 0, 0}}},
        {NRRD_TEXT("space: left-posterior-superior\nspace origin: (4,5,6)\n"
                   "space directions: (0, 1, 0) (-2,0,0)(0,0,3)\n"),
         1,
         {{0, 1, 0}, {-2, 0, 0}, {0, 0, 3}, {4, 5, 6}}},
        {NRRD_TEXT("space: RAS\nspace units: \"µm\" \"um\" \"um\"\n"),
         0.001,
         {{1}, {0, 1}, {0, 0, 1}}},
        {NRRD_TEXT("space: RAS\nspace units: \"px\" \"px\" \"px\"\n"), 0, {{1}, {0, 1}, {0, 0, 1}}},
        {"NRRD0004\ntype: float\ndimension: 2\nsizes: 2 1\nencoding: ascii\n"
         "space directions: (0,0,2) (3,0,0)\n\n1 nan",
         0,
         {{0, 0, 2}, {3, 0, 0}, {0, 2, 0}}},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        volume image;
        assert_ok(read_string(*state, "a.nrrd", cases[i].file, &image));
        assert_near(image.mm_per_unit, cases[i].mm_per_unit, 1e-15);
        expect_geometry(&image, cases[i].rows);
        volume_free(&image);
    }
}

static void nrrd_vectors_may_lie_first_or_last(void **state)
{
    static const char *const rests[] = {
        "sizes: 3 2 1 1\nspace directions: none (1,0,0) (0,1,0) (0,0,1)\n\n1 2 3 4 5 6",
        "sizes: 2 1 1 3\nkinds: space space space vector\n\n1 4 2 5 3 6",
        ("sizes: 3 2 1 1\nspacings: nan 1 1 1\nmeasurement frame: (0,1,0) (-1,0,0) (0,0,1)\n\n"
         "2 -1 3 5 -4 6")};
    for (int i = 0; i < COUNT_OF(rests); i++) {
        text file = {0};
        text_printf(&file, "NRRD0005\ntype: double\ndimension: 4\nencoding: txt\n%s", rests[i]);
        volume image;
        assert_ok(read_bytes(*state, "a.nrrd", &file, &image));
        assert_int_equal(image.size[0], 2);
        assert_memory_equal(image.arrays[0].values, ((float[]){1, 2, 3, 4, 5, 6}),
                            6 * sizeof(float));
        volume_free(&image);
        text_free(&file);
    }
}

static void vti_cells_are_voxels_and_the_active_array_is_marked(void **state)
{
    volume image;
    assert_ok(read_string(
        *state, "a.vti",
        VTI_START(
            "",
            "WholeExtent='2 3 -1 0 5 5' Origin='1 1 1' Spacing='1 2 3' "
            "Direction='0 -1 0 1 0 0 0 0 1'") "<PointData><DataArray type='Int8' format='ascii'>1 "
                                              "2 3 4</DataArray></PointData>"
                                              "<CellData Scalars='b&amp;'><DataArray type='Int8' "
                                              "Name='a' format='ascii'>5</DataArray>"
                                              "<DataArray type='Int8' Name='b&amp;' "
                                              "format='ascii'>6</DataArray></CellData>"
                                              "</Piece></ImageData></VTKFile>",
        &image));
    expect_geometry(&image, (const double[4][3]){{0, 1, 0}, {-2, 0, 0}, {0, 0, 3}, {2, 3.5, 16}});
    assert_int_equal(image.array_count, 2);
    assert_string_equal(image.arrays[1].name, "b&");
    assert_near(image.arrays[1].values[0], 6, 0);
    assert_true(image.arrays[1].is_active && !image.arrays[0].is_active && image.has_other_set);
    volume_free(&image);
}

static void bad_images_are_refused_with_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "x.bbg: is empty"},
        {"# nothing\n", "x.bbg: lists no voxels"},
        {"1 1 1 1\n3 3 3 1\n1 1 1 2\n", "x.bbg:3: the voxel (1, 1, 1) is already on line 1"},
        {"1 1 1 1\n9 9 9 1\n2 999999 2 1\n3 3 3 1", ":3: an index here is far from the others"},
        {"\"1\",1,1,1,#N/A,0,0\n", "a component of a direction is '#N/A'"},
        {"1 -1 1 1\n", ":1: an index is '-1'"},
        {"1 1 1 16777217\n", "the type is '16777217'"},
        {"1 1 1 1 0 nan 0\n", "a component of a direction is 'nan'"},
        {"1 1 1 1 0,5 0,5 1\n", "decimals need a point"},
        {"1 1 1 1 0 1 0\n1 1 2 1", ":2: the line has 4 fields, and those before it have 7"},
        {"# vtk DataFile Version 3.0\n", "legacy VTK"},
        {NRRD_START "encoding: bzip2\n\nBZh",
         ":5: the encoding is 'bzip2'; save the file with gzip"},
        {NRRD_START "\n", "without the field 'encoding'"},
        {NRRD_START "encoding: raw\n\n" ONE_TO_TWELVE "\1", "holds more data"},
        {NRRD_START "encoding: raw\ndata file: gone.raw", "'gone.raw' is not there"},
        {NRRD_TEXT("spacing: 1 1 1\n"),
         ":6: 'spacing' is not a field of NRRD; did you mean spacings?"},
        {NRRD_TEXT("spacings: 1 0 1\n"), "the spacing along axis 2 of 3 is 0"},
        {NRRD_TEXT("space directions: (1,0,0) (0,1,0) (1,1,0)\n"), "lie in one plane"},
        {NRRD_TEXT("kinds: space vector space\n"), "the first or the last"},
        {"NRRD0004\ntype: short\ndimension: 1\nsizes: 1\nencoding: raw\n\nab", "needs 'endian"},
        {"NRRD0004\ntype: double\ndimension: 1\nsizes: 1\nencoding: text\n\n16777217",
         "the label 16777217 is too large"},
        {"NRRD0004\ntype: int8\ndimension: 2\nsizes: 99999 99999\nencoding: raw\n\n",
         "from 1 to 2,147,483,647"},
        {"NRRD0004\ntype: int8\ndimension: 2\nsizes: 9999 9999\nencoding: gzip\n\nabc",
         "its header is wrong"},
        {VTI_TEXT("1 2 3"), ":7: is truncated, or its header is wrong: it has 3 of 12 values of a"},
        {VTI_TEXT("1 2 3 4 5 6 7 8 9 10 11 12 13"), "more values than the extent"},
        {VTI_TEXT(""), "'a' has no values"},
        {VTI_APPENDED("compressor='vtkLZ4DataCompressor'", "raw", "abc"), "save it with zlib"},
        {VTI_APPENDED("", "base64", "DQAAAAECAwQFBgcICQoLDA=="),
         "has 13 bytes, and the extent calls for 12"},
        {VTI_APPENDED("", "base64", "DAAAAAEC*wQFBgcICQoLDA=="), "not valid base64"},
        {"<VTKFile type='PolyData'>", "resample it to ImageData"},
        {"<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", "DOCTYPE"},
    };
    volume image;
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(read_string(*state, "x.bbg", cases[i][0], &image), &image, cases[i][1]);
    text file = nifti_file(false);
    put_bits(&file, 352, 4, (1 << 24) + 1, false);
    expect_refusal(read_bytes(*state, "a.nii", &file, &image), &image,
                   "label 16777217 is too large");
    text_free(&file);
    const scratch *place = *state;
    expect_refusal(volume_read(place->folder.text, &image, &error), &image, "is a folder");
    assert_int_equal(mkfifo(scratch_path(place, "pipe").text, 0600), 0);
    expect_refusal(volume_read(scratch_path(place, "pipe").text, &image, &error), &image,
                   "is a pipe");
}

/* Were the 2 GB unpacked, the test would take long. */
static void a_gzip_bomb_is_refused_early(void **state)
{
    static const char *const cases[][3] = {
        {"1 1 1 1\n", "1 1 1 1\n", "already on line 1"},
        {"1 1 1 1\n", "        ", "text without data"},
        {"<VTKFile type='ImageData'>", "<a/><b/>", "100,000 tags"},
        {NRRD_START "encoding: raw\n\n", "12345678", "more data"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        text filling = {0}, member = {0}, file = {0};
        while (filling.length < 1 << 20)
            text_add(&filling, cases[i][1]);
        add_gzipped(&member, filling.bytes, filling.length);
        add_gzipped(&file, cases[i][0], strlen(cases[i][0]));
        for (int copy = 0; copy < 2000; copy++)
            text_add_bytes(&file, member.bytes, member.length);
        volume image;
        expect_refusal(read_bytes(*state, "a.gz", &file, &image), &image, cases[i][2]);
        text_free(&filling);
        text_free(&member);
        text_free(&file);
    }
}

static myo_status read_mesh_with(const scratch *place, const char *name, const text *file,
                                 mesh *out)
{
    save_bytes(place, name, text_string(file), file->length);
    return mesh_read(scratch_path(place, "m").text, out, &error);
}

static void save_mesh(const scratch *place)
{
    for (int i = 0; i < COUNT_OF(mesh_files); i++)
        save_bytes(place, mesh_files[i].name, mesh_files[i].bytes, mesh_files[i].length);
}

static void meshes_read_alike_however_they_are_saved(void **state)
{
    static const char *const names[] = {"m.PTS", "m.elem.gz", "m.lon", "m", "m.", "m.PTS"};
    for (int way = 0; way < WAYS_TO_SAVE; way++) {
        for (int i = 0; i < COUNT_OF(mesh_files); i++) {
            text file = saved_as(&mesh_files[i], way);
            save_bytes(*state, names[i], file.bytes, file.length);
            text_free(&file);
        }
        const file_path path = scratch_path(*state, names[way]);
        assert_true(mesh_is_named_by(path.text));
        mesh read;
        assert_ok(mesh_read(path.text, &read, &error));
        assert_memory_equal(read.points, ((double[4][3]){{0}, {1000}, {0, 1500}, {0, 0, -250.5}}),
                            4 * sizeof *read.points);
        assert_memory_equal(read.elements,
                            ((mesh_element[]){{ELEMENT_TETRAHEDRON, 7, {0, 1, 2, 3}},
                                              {ELEMENT_TRIANGLE, 0, {3, 2, 1}}}),
                            2 * sizeof *read.elements);
        assert_near(read.fibres[1][1], 0.5, 0);
        assert_near(read.sheets[1][2], -2, 0);
        mesh_free(&read);
    }
    assert_false(mesh_is_named_by(scratch_path(*state, "m.nii").text));
}

static void bad_meshes_are_refused_with_line_and_cause(void **state)
{
    static const char *const cases[][3] = {
        {"m.pts", "2000000000\n0 0 0\n", "m.pts:1: is truncated, or a count is wrong"},
        {"m.pts", "1\n0 0 0\n1 1 1\n", "m.pts:3: there are more lines"},
        {"m.pts", "0 0 0\n", "must hold only the number of nodes"},
        {"m.pts", "1\n0 NaN 0\n", "m.pts:2: a coordinate is 'NaN'"},
        {"m.elem", "1\nTt 1 2 3 4\n", "m.elem:2: the element names node 4, which is missing"},
        {"m.elem", "1\nTt 0 1 -2 3\n", "a node is '-2'"},
        {"m.elem", "1\nHx 0 1 2 3\n", "Hx needs 8 nodes"},
        {"m.elem", "1\nTet 0 1 2 3\n", "'Tet' is not a type"},
        {"m.elem", "2\nTt 0 1 2 3 1\n", "ends after 1 of 2 elements"},
        {"m.lon", "1\n1 0 0\n", "m.lon:2: is truncated, or a count is wrong"},
        {"m.lon", "2\n1 0 0\n1 0 0\n", "a fibre and a sheet need 6 numbers"},
        {"m.lon", "3\n", "from 1 to 2"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        save_mesh(*state);
        mesh read;
        const text file = {(char *)cases[i][1], strlen(cases[i][1])};
        assert_int_equal(read_mesh_with(*state, cases[i][0], &file, &read), MYO_BAD_INPUT);
        assert_contains(error.message, cases[i][2]);
        mesh_free(&read);
    }
}

static void a_truncated_image_is_refused_at_every_length(void **state)
{
    text files[6] = {nifti_file(true), bytes_of(&text_images[4]), bytes_of(&binary_images[1]),
                     bytes_of(&binary_images[2])};
    files[3].length -= strlen(">\n</VTKFile>"); /* which tell nothing more */
    add_gzipped(&files[4], files[0].bytes, files[0].length);
    text_add(&files[5], NRRD_START "encoding: gzip\n\n");
    add_gzipped(&files[5], ONE_TO_TWELVE, 12);
    for (int i = 0; i < COUNT_OF(files); i++) {
        volume image;
        expect_one_to_twelve(read_bytes(*state, "cut", &files[i], &image), &image);
        while (files[i].length-- > 0)
            expect_refusal(read_bytes(*state, "cut", &files[i], &image), &image, "/cut:");
        text_free(&files[i]);
    }
}

static void damage(text *file, uint64_t *seed)
{
    static const char likely[] = "0123456789-.e \n,<>=\"(:";
    for (uint64_t changes = 1 + test_bits(seed) % 3; changes > 0; changes--) {
        const uint64_t bits = test_bits(seed), at = test_bits(seed) % file->length;
        if (bits % 4 == 0)
            memmove(file->bytes + at, file->bytes + at + 1, --file->length - at);
        else
            file->bytes[at] =
                (char)(bits % 4 == 1 ? (char)(bits >> 8) : likely[(bits >> 8) % sizeof likely]);
    }
}

enum { MUTATIONS = 200 };

static void a_damaged_image_is_refused_or_sound(void **state)
{
    uint64_t seed = 1;
    const int texts = COUNT_OF(text_images), samples = texts + COUNT_OF(binary_images);
    for (int trial = 0; trial < MUTATIONS * (samples + 2); trial++) {
        const int which = trial % (samples + 2);
        text file = which >= samples ? nifti_file(which % 2)
                                     : bytes_of(which < texts ? &text_images[which]
                                                              : &binary_images[which - texts]);
        damage(&file, &seed);
        volume image;
        if (read_bytes(*state, "bad", &file, &image) == MYO_OK) {
            assert_true(image.array_count > 0 && image.size[0] * image.size[1] * image.size[2] > 0);
            assert_true(isfinite(image.origin[0] + image.steps[1][1] + image.mm_per_unit));
        } else {
            assert_contains(error.message, "/bad:");
        }
        volume_free(&image);
        text_free(&file);
    }
}

static void a_damaged_mesh_is_refused_or_sound(void **state)
{
    uint64_t seed = 2;
    for (int part = 0; part < COUNT_OF(mesh_files); part++) {
        save_mesh(*state);
        for (int trial = 0; trial < MUTATIONS; trial++) {
            text file = bytes_of(&mesh_files[part]);
            damage(&file, &seed);
            mesh read;
            if (read_mesh_with(*state, mesh_files[part].name, &file, &read) == MYO_OK) {
                for (int64_t i = 0; i < 8 * read.element_count; i++)
                    assert_in_range(read.elements[i / 8].points[i % 8], 0, read.point_count - 1);
            } else {
                assert_contains(error.message, "/m.");
            }
            mesh_free(&read);
            text_free(&file);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(images_read_alike_however_they_are_saved),
        scratch_test(a_bbg_has_its_box_labels_and_fibres),
        scratch_test(nifti_prefers_the_sform_then_the_qform),
        scratch_test(nifti_is_scaled_and_its_vectors_are_gathered),
        scratch_test(detached_data_are_found),
        scratch_test(nrrd_tells_its_axes_and_unit),
        scratch_test(nrrd_vectors_may_lie_first_or_last),
        scratch_test(vti_cells_are_voxels_and_the_active_array_is_marked),
        scratch_test(bad_images_are_refused_with_line_and_cause),
        scratch_test(a_gzip_bomb_is_refused_early),
        scratch_test(meshes_read_alike_however_they_are_saved),
        scratch_test(bad_meshes_are_refused_with_line_and_cause),
        scratch_test(a_truncated_image_is_refused_at_every_length),
        scratch_test(a_damaged_image_is_refused_or_sound),
        scratch_test(a_damaged_mesh_is_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
