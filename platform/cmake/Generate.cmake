# Run at each build, with SOURCE, OUTPUT and RELEASE set. Compiles in the version, the TOML files of
# scenarios/ apart from the examples', and the CUDA toolkit's sources. An output that would not change
# is left alone.
execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --exclude=*
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(STRIP "${RELEASE} ${commit}" version)

file(GLOB_RECURSE paths RELATIVE ${SOURCE}/scenarios ${SOURCE}/scenarios/*.toml)
list(FILTER paths EXCLUDE REGEX "^examples/")
foreach(path IN LISTS paths)
  file(READ ${SOURCE}/scenarios/${path} text)
  string(APPEND files "      {\"${path}\", R\"toml(${text})toml\"},\n")
endforeach()

file(GLOB_RECURSE paths RELATIVE ${SOURCE} ${SOURCE}/platform/cuda/abi/* ${SOURCE}/platform/cuda/toolkit/*)
list(FILTER paths INCLUDE REGEX "\\.(h|cuh|cpp)$")
foreach(path IN LISTS paths)
  file(READ ${SOURCE}/${path} text)
  string(APPEND toolkit "      {\"${path}\", R\"source(${text})source\"},\n")
endforeach()

configure_file(${CMAKE_CURRENT_LIST_DIR}/generated.cpp.in ${OUTPUT} @ONLY)
