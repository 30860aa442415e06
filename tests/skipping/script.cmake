# The cases of cases.cpp, as a package test would have them.
include(${CMAKE_CURRENT_LIST_DIR}/../package/common.cmake)

message("Skipped: it only says so")
if(CASE MATCHES "fails")
  message(SEND_ERROR "It fails")
endif()
if(CASE MATCHES "asks")
  skip("it asks")
endif()
