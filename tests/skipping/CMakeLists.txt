add_executable(skipping_cases cases.cpp)
target_link_libraries(skipping_cases PRIVATE test_main)
target_compile_options(skipping_cases PRIVATE -O0)
add_test(NAME "a test is skipped only if it asks to be and has not failed"
  COMMAND ${CMAKE_COMMAND} -DCASES=$<TARGET_FILE:skipping_cases>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/statuses.cmake)
