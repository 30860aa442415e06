cmake_minimum_required(VERSION 3.22)
project(laegis VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "SystemC virtual platform for GPU confidential computing")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
option(LAEGIS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LAEGIS_INSTALL "Add the rules that install the package" ${PROJECT_IS_TOP_LEVEL})

include(platform/cmake/Dependencies.cmake)
include(platform/cmake/Layer.cmake)
include(platform/cmake/PublicHeaders.cmake)

# Ninja starts them in this order, so short units come last and no core idles at the end.
laegis_layer(laegis_base
  FOLDERS models/base models/abi models/sim
  UNITS models/base
  USES PkgConfig::CryptoPP Boost::headers fmt::fmt Threads::Threads
  PRECOMPILE ${standard_headers})
# No run spends its time here, but the compiler would. It is linked last, so that the optimised
# copy of any template that it shares is the one kept.
laegis_layer(laegis_platform
  FOLDERS platform/scenario platform/system platform/report platform/study platform/analysis
          platform/conformance platform/starter platform/cuda/compiler platform/cli
  UNITS platform/scenario platform/report platform/report/sections platform/study platform/analysis
        platform/cli
  USES laegis_monitors Boost::filesystem Boost::program_options tomlplusplus::tomlplusplus
       ${CSV_LIBRARY} ${CMAKE_DL_LIBS}
  OPTIMISE -O0
  PRECOMPILE ${standard_headers} <nlohmann/json.hpp>)
laegis_layer(laegis_workloads
  FOLDERS scenarios/workloads scenarios/replay
  UNITS scenarios/workloads/kernels scenarios/workloads/kernels/stencil
        scenarios/workloads/kernels/learning scenarios/replay scenarios/replay/profile
  USES laegis_firmware Boost::iostreams PkgConfig::Zstd ${CSV_LIBRARY} nlohmann_json::nlohmann_json
       SQLite::SQLite3
  HEADERS_OF laegis_base)
laegis_layer(laegis_hardware
  FOLDERS models/tlm models/cpu models/cxl models/pcie models/nvlink models/gpu models/hbm
  UNITS models/cpu models/cpu/encryption models/gpu models/gpu/encryption
  USES laegis_base laegis_systemc
  PRECOMPILE ${standard_headers} ${systemc_headers})
laegis_layer(laegis_monitors
  FOLDERS platform/io platform/audit platform/inject platform/record
  UNITS platform/record platform/audit/driver
  USES laegis_hardware nlohmann_json::nlohmann_json
  OPTIMISE -O2)
laegis_layer(laegis_cuda
  FOLDERS platform/cuda/simt platform/cuda/host
  UNITS platform/cuda/simt
  USES laegis_hardware laegis_firmware Boost::iostreams Boost::program_options
  HEADERS_OF laegis_hardware)
laegis_layer(laegis_firmware
  FOLDERS firmware
  UNITS firmware/uvm/copy firmware/uvm/transfer firmware/uvm/peers
  USES laegis_base
  HEADERS_OF laegis_base)

set(forwarding_headers ${PROJECT_BINARY_DIR}/forwarding)
laegis_write_forwarding_headers(${forwarding_headers})

set(generated ${PROJECT_BINARY_DIR}/generated.cpp)
add_custom_target(laegis_generate BYPRODUCTS ${generated}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}
          -DRELEASE=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/platform/cmake/Generate.cmake)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS models/base/config/registry.h)
file(STRINGS models/base/config/registry.h interface_mark REGEX "^#define LAEGIS_INTERFACE_SECTION")
string(REGEX MATCH "[0-9]+" interface_version "${interface_mark}")

# One shared library holds every layer, and so the one registry. What is PUBLIC here reaches
# every extension.
add_library(laegis_library SHARED ${generated})
add_library(laegis::laegis ALIAS laegis_library)
add_dependencies(laegis_library laegis_generate)
set_target_properties(laegis_library PROPERTIES OUTPUT_NAME laegis SOVERSION ${interface_version})
target_include_directories(laegis_library
  INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${forwarding_headers}>)
target_compile_features(laegis_library INTERFACE cxx_std_20)
target_compile_options(laegis_library INTERFACE ${rounding_flags} ${sanitizer_flags})
target_link_options(laegis_library PRIVATE -Wl,-Bsymbolic-functions INTERFACE ${sanitizer_flags})
target_link_libraries(laegis_library
  PUBLIC laegis_systemc
  PRIVATE laegis_options laegis_base laegis_hardware laegis_firmware laegis_workloads
          laegis_cuda laegis_monitors laegis_platform)

add_executable(laegis platform/cli/main.cpp)
add_executable(laegis::program ALIAS laegis)
target_link_libraries(laegis PRIVATE laegis_options laegis::laegis)

if(PROJECT_IS_TOP_LEVEL)
  add_executable(calibrate platform/tools/calibrate.cpp)
  target_link_libraries(calibrate
    PRIVATE laegis_options laegis::laegis fmt::fmt nlohmann_json::nlohmann_json)

  # Never built: it gives clang-tidy and editors a command for each of the examples' sources.
  file(GLOB example_sources CONFIGURE_DEPENDS scenarios/examples/*/*.cpp)
  add_library(laegis_examples OBJECT EXCLUDE_FROM_ALL ${example_sources})
  target_link_libraries(laegis_examples PRIVATE laegis_options laegis::laegis)

  # The same for the CUDA toolkit, which `laegis cc` builds when it first needs it.
  add_library(laegis_toolkit OBJECT EXCLUDE_FROM_ALL)
  laegis_add_sources(laegis_toolkit FOLDERS platform/cuda/toolkit UNITS platform/cuda/toolkit/runtime)
  target_sources(laegis_toolkit PRIVATE platform/cuda/toolkit/translator/main.cpp)
  target_link_libraries(laegis_toolkit PRIVATE laegis_options)
  target_include_directories(laegis_toolkit SYSTEM
    PRIVATE platform/cuda/toolkit/include /usr/lib/llvm-19/include)
endif()

if(LAEGIS_INSTALL)
  include(platform/cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(platform/cmake/Debian.cmake)
  endif()
endif()

if(LAEGIS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
