# The manual's figures. -B keeps Python's bytecode out of the sources.
set(figures_tool ${PROJECT_SOURCE_DIR}/platform/tools/figures)

add_test(NAME "the manual quotes the table of figures"
  COMMAND Python3::Interpreter -B ${figures_tool} check)

add_test(NAME "the figures tool finds what is wrong in a page, the table or a measurement"
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/figures_test.py $<TARGET_FILE:laegis>)

# Sanitizers would make these hundreds of runs many times as long, for the same figures.
if(NOT LAEGIS_SANITIZE)
  set(name "the headline figures have not moved")
  add_test(NAME ${name}
    COMMAND Python3::Interpreter -B ${figures_tool} verify headlines -j 1
            --program $<TARGET_FILE:laegis>)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 COST 100)
endif()
