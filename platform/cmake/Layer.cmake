option(LAEGIS_WERROR "Treat warnings as errors" OFF)
option(LAEGIS_SANITIZE "Build with ASan and UBSan" OFF)

find_program(LAEGIS_CCACHE ccache)
if(LAEGIS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # The base folder lets two checkouts share one cache. The other two let it work with precompiled
  # headers, and spare it a run of the preprocessor.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
    CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${LAEGIS_CCACHE})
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
# The HAL records its callers, and a package must not name the checkout.
target_compile_options(laegis_options INTERFACE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# GCC takes each file of a unity build for a header.
target_compile_options(laegis_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_compile_options(laegis_options INTERFACE ${sanitizer_flags})
target_link_options(laegis_options INTERFACE ${sanitizer_flags})

set(standard_headers <algorithm> <any> <array> <chrono> <cmath> <coroutine> <deque> <filesystem>
  <functional> <map> <memory> <optional> <set> <span> <string> <unordered_map> <variant> <vector>
  <fmt/format.h>)
set(systemc_headers <systemc> <tlm>)

# laegis_add_sources(TARGET FOLDERS folder... [UNITS folder...])
# Adds the C++ files in and under FOLDERS. Most of a small file's time goes on headers and templates
# that its neighbours need too, so they are compiled together: those under each of UNITS, of which
# the last that fits counts, and then the rest. Split a unit that takes much over ten seconds.
function(laegis_add_sources target)
  cmake_parse_arguments(sources "" "" "FOLDERS;UNITS" ${ARGN})
  list(TRANSFORM sources_FOLDERS APPEND "/*.cpp")
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${sources_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_property(SOURCE ${sources} PROPERTY UNITY_GROUP ${target})
  foreach(folder IN LISTS sources_UNITS)
    set(members ${sources})
    list(FILTER members INCLUDE REGEX "^${folder}/")
    string(MAKE_C_IDENTIFIER ${folder} unit)
    set_property(SOURCE ${members} PROPERTY UNITY_GROUP ${unit})
  endforeach()
endfunction()

# laegis_layer(NAME FOLDERS folder... [UNITS folder...] USES target... [OPTIMISE flag]
#              [PRECOMPILE header... | HEADERS_OF layer])
# An object library, since a static one would drop the files that only register a model.
# Only layers that are optimised alike can share precompiled headers.
function(laegis_layer name)
  cmake_parse_arguments(layer "" "HEADERS_OF;OPTIMISE" "FOLDERS;UNITS;USES;PRECOMPILE" ${ARGN})
  add_library(${name} OBJECT)
  laegis_add_sources(${name} FOLDERS ${layer_FOLDERS} UNITS ${layer_UNITS})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${name} PUBLIC laegis_options ${layer_USES})
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:${layer_OPTIMISE}>)
  if(layer_HEADERS_OF)
    target_precompile_headers(${name} REUSE_FROM ${layer_HEADERS_OF})
  elseif(layer_PRECOMPILE)
    target_precompile_headers(${name} PRIVATE ${layer_PRECOMPILE})
  endif()
endfunction()
