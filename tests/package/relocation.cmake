include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(elsewhere ${WORK}/elsewhere)
make_empty(${elsewhere})
expect_main_job(${laegis})

run(${elsewhere} ldd ${laegis})
string(REGEX MATCH "liblaegis\\.so\\.[0-9]+ => ([^\n]*) \\(" line "${output}")
cmake_path(IS_PREFIX prefix "${CMAKE_MATCH_1}" NORMALIZE library_is_installed)
if(NOT library_is_installed)
  message(SEND_ERROR "The program does not load the library beside it:\n${output}")
endif()

# Whole path names only, since a checkout may well be called /laegis.
execute_process(COMMAND grep -rlwF -e ${SOURCE} -e ${BINARY} ${prefix}
  RESULT_VARIABLE status OUTPUT_VARIABLE files)
if(NOT status EQUAL 1)
  message(SEND_ERROR "These name the checkout or the build folder (grep: ${status}):\n${files}")
endif()

# The readable copies are scenarios too, but the examples' are not built in.
run(${elsewhere} ${laegis} describe ${prefix}/share/laegis/scenarios/demo.toml)
run(${elsewhere} ${laegis} list)
expect_no_match("${output}" "\n +(example|study) ")
