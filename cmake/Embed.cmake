# Embeds text files in the library, so that nothing is read from the source tree at run time.

# A C string literal of escaped bytes, so that any text survives.
function(myo_c_string out content)
    string(HEX "${content}" hex)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    set(${out} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

# Defines TABLEs[] and TABLE_count, which HEADER declares, from the files in FOLDER that match NAMES.
# A row holds a name without its EXTENSION, what the first group of the pattern SUMMARY finds in the
# file, and its content. An empty row ends the table.
function(myo_embed target)
    cmake_parse_arguments(PARSE_ARGV 1 EMBED "" "FOLDER;EXTENSION;SUMMARY;HEADER;TYPE;TABLE" NAMES)
    list(TRANSFORM EMBED_NAMES PREPEND ${PROJECT_SOURCE_DIR}/${EMBED_FOLDER}/)
    list(TRANSFORM EMBED_NAMES APPEND .${EMBED_EXTENSION})
    file(GLOB files CONFIGURE_DEPENDS ${EMBED_NAMES})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    list(TRANSFORM files REPLACE "^.*/(.*)\\.${EMBED_EXTENSION}$" "\\1" OUTPUT_VARIABLE names)
    list(SORT names)
    list(LENGTH names count)

    set(rows "")
    foreach(name IN LISTS names)
        set(file ${EMBED_FOLDER}/${name}.${EMBED_EXTENSION})
        file(READ ${PROJECT_SOURCE_DIR}/${file} content)
        if(NOT content MATCHES "${EMBED_SUMMARY}")
            message(FATAL_ERROR "${file} has no line that sums it up; see ${EMBED_HEADER}")
        endif()
        myo_c_string(summary "${CMAKE_MATCH_1}")
        myo_c_string(content "${content}")
        string(APPEND rows "    {\"${name}\",\n     ${summary},\n     ${content}},\n")
    endforeach()

    set(source ${PROJECT_BINARY_DIR}/generated/${EMBED_TABLE}s.c)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
/* Written by cmake/Embed.cmake. */
#include "@EMBED_HEADER@"

const @EMBED_TYPE@ @EMBED_TABLE@s[] = {
@rows@    {0}};
const int @EMBED_TABLE@_count = @count@;
]])
    target_sources(${target} PRIVATE ${source})
endfunction()
