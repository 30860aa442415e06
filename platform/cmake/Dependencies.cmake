find_package(PkgConfig REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
pkg_check_modules(CryptoPP REQUIRED IMPORTED_TARGET libcrypto++)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem program_options)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(tomlplusplus REQUIRED)

# Debian builds SystemC as C++17, and the standard is part of a symbol that every user links to.
add_library(laegis_systemc INTERFACE)
target_link_libraries(laegis_systemc INTERFACE PkgConfig::SystemC)
target_compile_definitions(laegis_systemc INTERFACE SC_CPLUSPLUS=201703L SC_INCLUDE_DYNAMIC_PROCESSES)
