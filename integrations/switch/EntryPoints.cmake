# usage: cmake -DNM=PROGRAM -DOBJECTS=LIST -P EntryPoints.cmake
# From the objects of the 64-bit-integer interface, writes wide_jumps.c (see wide.h) and stems.c (names.h).

execute_process(COMMAND ${NM} -g ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+(64_|ILP64)\n" names "${symbols}")
list(TRANSFORM names REPLACE "^ . _?([^\n]+)\n" "\\1")
list(REMOVE_ITEM names mopa_report_argument64_) # internal

set(text "#include \"wide.h\"\n")
set(count 0)
foreach(name IN LISTS names)
    string(APPEND text "JUMP(${count}, \"${name}\")\n")
    math(EXPR count "${count} + 1")
endforeach()
list(JOIN names [[", "]] quoted)
file(WRITE wide_jumps.c "${text}const char *const WIDE_SYMBOLS[] = {\"${quoted}\", 0};
void *mopa_wide_targets[${count}];\n")

list(FILTER names EXCLUDE REGEX "^mopa_|ILP64$")
list(TRANSFORM names REPLACE "_?64_$" "")
list(SORT names)
list(LENGTH names count)
list(JOIN names [[", "]] quoted)
file(WRITE stems.c "#include \"names.h\"\nconst char MOPA_STEMS[][LONGEST_STEM] = {\"${quoted}\"};
const size_t MOPA_STEM_COUNT = ${count};\n")
