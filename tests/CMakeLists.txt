find_package(Catch2 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
include(Catch)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2 laegis_options)
target_compile_options(test_main PRIVATE -O0)

# laegis_tests(NAME FOLDERS folder... [UNITS folder...] USES target...)
# SystemC elaborates once, so CTest gives each test case a process of its own.
function(laegis_tests name)
  cmake_parse_arguments(tests "" "" "FOLDERS;UNITS;USES" ${ARGN})
  add_executable(${name} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/support/no_sc_main.cpp)
  laegis_add_sources(${name} FOLDERS ${tests_FOLDERS} UNITS ${tests_UNITS})
  target_link_libraries(${name}
    PRIVATE test_main OpenSSL::Crypto ${tests_USES})
  target_compile_options(${name} PRIVATE -O0) # tests spend their time in the library
  target_compile_definitions(${name} PRIVATE LAEGIS_SOURCE="${PROJECT_SOURCE_DIR}")
  # SKIP_IS_FAILURE keeps Catch2 3 from putting its own status in place of ours.
  catch_discover_tests(${name} SKIP_IS_FAILURE PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Neither of the first two links SystemC.
laegis_tests(base_tests FOLDERS models/base models/abi models/sim USES laegis_base)
laegis_tests(firmware_tests FOLDERS firmware USES laegis_base laegis_firmware)
laegis_tests(hardware_tests FOLDERS models/tlm models/cpu models/cxl models/pcie models/gpu models/hbm
  UNITS models/cpu models/gpu
  USES laegis_library)
laegis_tests(platform_tests FOLDERS platform scenarios
  UNITS platform/audit platform/record platform/scenario platform/study platform/system
        platform/workbench platform/analysis platform/peers platform/cuda scenarios scenarios/replay
  USES laegis_library nlohmann_json::nlohmann_json fmt::fmt SQLite::SQLite3)
add_dependencies(platform_tests laegis)
target_compile_definitions(platform_tests
  PRIVATE LAEGIS_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache"
          LAEGIS_PROGRAM="$<TARGET_FILE:laegis>" LAEGIS_PYTHON="${Python3_EXECUTABLE}")

laegis_tests(protocol_tests FOLDERS protocol USES laegis_options)
target_compile_options(protocol_tests PRIVATE -O2) # these spend their time in their own search

# Each file of plugins/ is a library of its own, for the tests to load, and so are some examples.
set(plugin_folder ${CMAKE_CURRENT_BINARY_DIR}/plugins)
file(GLOB plugin_sources CONFIGURE_DEPENDS plugins/*.cpp)
foreach(example at-memory/at_hbm fault-order/resident_first flaky-link/retries scrub-command/scrub
                stride-prefetcher/stride)
  list(APPEND plugin_sources ${PROJECT_SOURCE_DIR}/scenarios/examples/${example}.cpp)
endforeach()
include(plugins/planted/plant.cmake)
foreach(source IN LISTS plugin_sources)
  cmake_path(GET source STEM name)
  add_library(plugin_${name} MODULE ${source})
  set_target_properties(plugin_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${plugin_folder})
  target_link_libraries(plugin_${name} PRIVATE laegis_options laegis::laegis)
  # The approximately timed HBM does most of a run's work.
  target_compile_options(plugin_${name} PRIVATE $<IF:$<STREQUAL:${name},at_hbm>,-O1,-O0>)
  add_dependencies(platform_tests plugin_${name})
endforeach()
target_compile_definitions(platform_tests PRIVATE LAEGIS_TEST_PLUGINS="${plugin_folder}")

add_executable(reference_pages docs/reference_pages.cpp support/no_sc_main.cpp)
target_link_libraries(reference_pages PRIVATE laegis_options laegis_library fmt::fmt)
target_compile_definitions(reference_pages PRIVATE LAEGIS_SOURCE="${PROJECT_SOURCE_DIR}")
add_test(NAME "the generated references are current" COMMAND reference_pages)
include(docs/figures.cmake)

# A sanitized build is not for packaging: it names its sources, for its reports.
if(LAEGIS_INSTALL AND NOT LAEGIS_SANITIZE)
  add_subdirectory(package)
endif()
add_subdirectory(released)
add_subdirectory(tools)
add_subdirectory(bench)
add_subdirectory(h100)
add_subdirectory(skipping)
