add_executable(bench main.cpp floors.cpp profiles.cpp measure.cpp ../support/no_sc_main.cpp)
target_link_libraries(bench
  PRIVATE laegis_library PkgConfig::CryptoPP fmt::fmt SQLite::SQLite3 nlohmann_json::nlohmann_json)
target_compile_definitions(bench PRIVATE LAEGIS_PROGRAM="$<TARGET_FILE:laegis>"
  LAEGIS_SOURCE="${PROJECT_SOURCE_DIR}" LAEGIS_BENCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(bench laegis)
