# usage: cmake -DNM=PROGRAM -DOBJECTS=LIST -DHEADER=FILE -P EntryPoints.cmake
# Writes two macros from the objects of the 64-bit-integer interface. EACH_WIDE_NAME(F) gives
# F(index, "name") for every function, and EACH_STEM(F) gives F("dgemm") for every routine, sorted.

execute_process(COMMAND ${NM} -g ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+(64_|ILP64)\n" names "${symbols}")
list(TRANSFORM names REPLACE "^ . _?([^\n]+)\n" "\\1")
list(REMOVE_ITEM names mopa_report_argument64_) # internal

set(text "#pragma once\n#define EACH_WIDE_NAME(F)")
set(index 0)
foreach(name IN LISTS names)
    string(APPEND text " F(${index}, \"${name}\")")
    math(EXPR index "${index} + 1")
endforeach()

list(FILTER names EXCLUDE REGEX "^mopa_|ILP64$")
list(TRANSFORM names REPLACE "_?64_$" "")
list(SORT names)
list(JOIN names "\") F(\"" names)
file(CONFIGURE OUTPUT ${HEADER} CONTENT "${text}\n#define EACH_STEM(F) F(\"${names}\")\n" @ONLY)
