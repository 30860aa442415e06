# These use the program from outside, as an architect does. `./dev test` installs the packages that
# some of them need; without those they are skipped.
set(LAEGIS_TEST_PYTHON ${PROJECT_SOURCE_DIR}/.cache/python-tools/bin/python
  CACHE FILEPATH "A Python that has platform/tools/requirements.txt")

function(tools_test name module)
  add_test(NAME "${name}" COMMAND sh -c [[test -x "$0" || exit 77; exec "$0" -B "$1"]]
    ${LAEGIS_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${module}.py)
  set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "LAEGIS_PROGRAM=$<TARGET_FILE:laegis>;${ARGN}")
endfunction()

tools_test("every mean of a random study is the one that its runs' times give" means_test)
tools_test("each kind of page works in Chromium, wide and narrow, light and dark" pages_test)
tools_test("the tutorial on studies leads to a saved figure" tutorial_test)
tools_test("the Python package installs, runs, compares and sweeps" python_package_test)
tools_test("bash, zsh and fish complete commands, keys and values" completion_test)

if(LAEGIS_INSTALL AND NOT LAEGIS_SANITIZE)
  set(name "what init writes for any seam builds and conforms")
  tools_test("${name}" starters_test CMAKE_PREFIX_PATH=${PROJECT_BINARY_DIR}/tests/package/work/prefix
    CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER})
  set_tests_properties("${name}" PROPERTIES FIXTURES_REQUIRED prefix)
endif()
