function(expect_status expected case)
  execute_process(COMMAND ${CASES} ${case} RESULT_VARIABLE in_catch OUTPUT_QUIET)
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../package/may-skip
    ${CMAKE_COMMAND} -DCASE=${case} -P ${CMAKE_CURRENT_LIST_DIR}/script.cmake
    RESULT_VARIABLE in_script OUTPUT_QUIET ERROR_QUIET)
  if(NOT in_catch EQUAL expected OR NOT in_script EQUAL expected)
    message(SEND_ERROR "`${case}` should exit with ${expected}, "
      "but gives ${in_catch} as a test case and ${in_script} as a script")
  endif()
endfunction()

expect_status(77 "asks")
expect_status(0 "prints")
expect_status(1 "fails and asks")
expect_status(1 "fails 77 times")
