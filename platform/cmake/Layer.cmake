option(LAEGIS_WERROR "Treat warnings as errors" OFF)
option(LAEGIS_SANITIZE "Build with ASan and UBSan" OFF)

find_program(LAEGIS_CCACHE ccache)
if(LAEGIS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # The base folder lets two checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${LAEGIS_CCACHE})
endif()

# Extensions need these two as well. Without contraction, a kernel and its reference round alike
# on every machine.
set(rounding_flags -ffp-contract=off)
set(sanitizer_flags "")
if(LAEGIS_SANITIZE)
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
endif()

# How our own code is built.
add_library(laegis_options INTERFACE)
target_include_directories(laegis_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_features(laegis_options INTERFACE cxx_std_20)
target_compile_options(laegis_options INTERFACE
  -Wall -Wextra -Wconversion ${rounding_flags} -fno-semantic-interposition -fno-plt
  $<$<BOOL:${LAEGIS_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(laegis_options INTERFACE -Wno-restrict) # GCC bug 105329, in std::string
endif()
target_compile_options(laegis_options INTERFACE ${sanitizer_flags})
target_link_options(laegis_options INTERFACE ${sanitizer_flags})

# laegis_layer(NAME FOLDERS folder... [USES target...])
# An object library, since a static one would drop the files that only register a model.
function(laegis_layer name)
  cmake_parse_arguments(layer "" "" "FOLDERS;USES" ${ARGN})
  list(TRANSFORM layer_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${layer_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} OBJECT ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${name} PUBLIC laegis_options ${layer_USES})
endfunction()
