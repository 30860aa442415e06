find_package(Catch2 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
include(Catch)

# laegis_tests(NAME FOLDERS folder... USES target...)
# SystemC elaborates once, so CTest gives each test case a process of its own.
function(laegis_tests name)
  cmake_parse_arguments(tests "" "" "FOLDERS;USES" ${ARGN})
  list(TRANSFORM tests_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${tests_FOLDERS})
  if(NOT sources)
    return()
  endif()
  add_executable(${name} ${sources} support/no_sc_main.cpp)
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain OpenSSL::Crypto ${tests_USES})
  target_compile_options(${name} PRIVATE -O0) # tests spend their time in the library
  target_compile_definitions(${name} PRIVATE LAEGIS_SOURCE="${PROJECT_SOURCE_DIR}")
  catch_discover_tests(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

# Neither of the first two links SystemC.
laegis_tests(base_tests FOLDERS models/base models/abi USES laegis_base laegis_abi)
laegis_tests(firmware_tests FOLDERS firmware USES laegis_base laegis_abi laegis_runtime laegis_driver)
laegis_tests(hardware_tests FOLDERS models/tlm models/cpu models/pcie models/gpu models/hbm
  USES laegis_library)
laegis_tests(platform_tests FOLDERS platform scenarios
  USES laegis_library nlohmann_json::nlohmann_json fmt::fmt)
if(TARGET platform_tests)
  add_dependencies(platform_tests laegis)
  target_compile_definitions(platform_tests PRIVATE LAEGIS_PROGRAM="$<TARGET_FILE:laegis>")
endif()

add_executable(reference_pages docs/reference_pages.cpp support/no_sc_main.cpp)
target_link_libraries(reference_pages PRIVATE laegis_library fmt::fmt)
target_compile_definitions(reference_pages PRIVATE LAEGIS_SOURCE="${PROJECT_SOURCE_DIR}")
add_test(NAME "the generated references are current" COMMAND reference_pages)
