# Each test is a CMake script that uses the package as a stranger would.
set(work ${CMAKE_CURRENT_BINARY_DIR}/work)

# package_test(NAME SCRIPT [NEEDS fixture] [SETS_UP fixture] [WITH -Dname=value...])
function(package_test name script)
  cmake_parse_arguments(test "" "NEEDS;SETS_UP" "WITH" ${ARGN})
  add_test(NAME "package: ${name}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/may-skip ${CMAKE_COMMAND}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DBINARY=${PROJECT_BINARY_DIR} -DWORK=${work}
    -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DCCACHE=${LAEGIS_CCACHE}
    ${test_WITH} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties("package: ${name}" PROPERTIES
    FIXTURES_REQUIRED "${test_NEEDS}" FIXTURES_SETUP "${test_SETS_UP}"
    SKIP_RETURN_CODE 77)
endfunction()

package_test("it installs into a prefix, which is then moved" install SETS_UP prefix)
package_test("the program runs the main job with nothing of the checkout" relocation NEEDS prefix)
package_test("the tutorial on CUDA runs from the installed package" cuda NEEDS prefix)
package_test("the headers need only each other and SystemC" headers NEEDS prefix)
package_test("find_package refuses a later release or another SystemC" versions NEEDS prefix
  WITH -DRELEASE=${PROJECT_VERSION} -DSYSTEMC_FINDER=${systemc_finder})
package_test("the manual page has the commands and options that --help has" manual_page NEEDS prefix)
package_test("add_subdirectory gives the same targets and nothing else" subproject)
package_test("FetchContent builds a program that runs the main job" fetch_content)
# The longest test, so it starts first.
set_tests_properties("package: FetchContent builds a program that runs the main job"
  PROPERTIES PROCESSORS 2 COST 1000)
if(PROJECT_IS_TOP_LEVEL)
  package_test("the Debian package is whole, and runs the main job" debian SETS_UP deb
    WITH -DCPACK=${CMAKE_CPACK_COMMAND} -DLIBRARY=$<TARGET_FILE:laegis_library>)
  package_test("lintian finds no error in the Debian package" lintian NEEDS deb)
endif()

package_test("the examples are short, and their memories include nothing of ours" example_limits)
package_test("the manual quotes the examples word for word" quotations)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/examples/*/CMakeLists.txt)
foreach(project IN LISTS examples)
  cmake_path(GET project PARENT_PATH folder)
  cmake_path(GET folder FILENAME example)
  package_test("example ${example} builds" build_example NEEDS prefix SETS_UP ${example}
    WITH -DEXAMPLE=${example})
  package_test("example ${example} runs" run_example NEEDS ${example} WITH -DEXAMPLE=${example})
endforeach()
