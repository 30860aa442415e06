# released_test(NAME MODULE variable=value...) runs the tests of a Python module.
function(released_test name module)
  add_test(NAME "released: ${name}" COMMAND Python3::Interpreter -B -m unittest ${module})
  set_tests_properties("released: ${name}" PROPERTIES
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR};${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

function(released_package_test name module)
  set(prefix ${PROJECT_BINARY_DIR}/tests/package/work/prefix)
  released_test("${name}" ${module} LAEGIS_PREFIX=${prefix} LAEGIS_PROGRAM=${prefix}/bin/laegis
    CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER}
    $<$<BOOL:${LAEGIS_CCACHE}>:CMAKE_CXX_COMPILER_LAUNCHER=${LAEGIS_CCACHE}>)
  set_tests_properties("released: ${name}" PROPERTIES FIXTURES_REQUIRED prefix)
endfunction()

laegis_tests(released_tests FOLDERS keys USES laegis_library Boost::headers nlohmann_json::nlohmann_json)

released_test("commands work and results repeat" results_test LAEGIS_PROGRAM=$<TARGET_FILE:laegis>)
released_test("a sweep reports and resumes" sweep_test LAEGIS_PROGRAM=$<TARGET_FILE:laegis>)

if(LAEGIS_INSTALL AND NOT LAEGIS_SANITIZE)
  released_package_test("each header compiles by its old path" headers_test)
  set_tests_properties("released: each header compiles by its old path" PROPERTIES COST 100) # long, so first
  released_package_test("the interface keeps its rules" interface_test)
  released_package_test("an old plug-in builds and runs in every seam" plugin_test)
  released_package_test("the old examples build and run" examples_test)
endif()

# Never built: it gives clang-tidy and editors a command for each of these sources.
file(GLOB sources CONFIGURE_DEPENDS */plugin/*.cpp list_parameters/*.cpp)
add_library(released_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(released_sources PRIVATE laegis_options laegis::laegis)
