add_executable(h100_errors main.cpp managed.cpp ../support/no_sc_main.cpp)
target_link_libraries(h100_errors
  PRIVATE laegis_options laegis_library fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(h100_errors PRIVATE -O0)
target_compile_definitions(h100_errors PRIVATE LAEGIS_SOURCE="${PROJECT_SOURCE_DIR}")

foreach(comparison copies launches overlap managed)
  set(name "h100 meets its targets for ${comparison}")
  add_test(NAME ${name} COMMAND h100_errors --quick ${comparison})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
