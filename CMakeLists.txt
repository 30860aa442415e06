cmake_minimum_required(VERSION 3.22)
project(laegis VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(LAEGIS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(platform/cmake/Dependencies.cmake)
include(platform/cmake/Layer.cmake)

laegis_layer(laegis_base FOLDERS models/base USES PkgConfig::CryptoPP Boost::headers fmt::fmt)
laegis_layer(laegis_abi FOLDERS models/abi USES laegis_base)
laegis_layer(laegis_tlm FOLDERS models/tlm USES laegis_abi laegis_systemc)
foreach(device cpu pcie gpu hbm)
  laegis_layer(laegis_${device} FOLDERS models/${device} USES laegis_tlm)
endforeach()
laegis_layer(laegis_runtime FOLDERS firmware/runtime USES laegis_abi)
laegis_layer(laegis_driver FOLDERS firmware/uvm firmware/transfer USES laegis_runtime)
laegis_layer(laegis_workloads FOLDERS scenarios/workloads USES laegis_runtime)
laegis_layer(laegis_platform FOLDERS platform platform/cli platform/conformance platform/monitors platform/report
          platform/scenario platform/study
  USES laegis_tlm Boost::filesystem Boost::program_options nlohmann_json::nlohmann_json
       tomlplusplus::tomlplusplus ${CSV_LIBRARY} ${CMAKE_DL_LIBS})

set(generated ${PROJECT_BINARY_DIR}/generated.cpp)
add_custom_target(laegis_generate BYPRODUCTS ${generated}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}
          -DRELEASE=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/platform/cmake/Generate.cmake)

# One shared library holds every layer, and so the one registry.
add_library(laegis_library SHARED ${generated})
add_dependencies(laegis_library laegis_generate)
set_target_properties(laegis_library PROPERTIES OUTPUT_NAME laegis)
target_link_options(laegis_library PRIVATE -Wl,-Bsymbolic-functions)
target_link_libraries(laegis_library
  PUBLIC laegis_options laegis_systemc
  PRIVATE laegis_base laegis_abi laegis_tlm laegis_cpu laegis_pcie laegis_gpu laegis_hbm
          laegis_runtime laegis_driver laegis_workloads laegis_platform)

add_executable(laegis platform/cli/main.cpp)
target_link_libraries(laegis PRIVATE laegis_library)

add_executable(calibrate platform/calibration/main.cpp)
target_link_libraries(calibrate PRIVATE laegis_library fmt::fmt nlohmann_json::nlohmann_json)

if(LAEGIS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
