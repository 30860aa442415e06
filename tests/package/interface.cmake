# The fingerprint of the installed headers, without comments and blanks, when their interface
# version was last considered.
set(considered "fbf778dbb4f8b6329e808342f98506e6e6bc09045139dda0e6f1d91282008a7b")

include(${SOURCE}/platform/cmake/PublicHeaders.cmake)
foreach(header IN LISTS public_headers)
  file(READ ${SOURCE}/${header} text)
  string(REGEX REPLACE "//[^\n]*|[ \n]+" "" text "${text}")
  string(APPEND code "${text}")
endforeach()
string(SHA256 fingerprint "${code}")
if(NOT fingerprint STREQUAL considered)
  message(FATAL_ERROR
    "The installed headers have changed. If a plug-in that was built with the last release's could "
    "now break, in source or in layout, raise the version in models/base/registry.h. Then put "
    "${fingerprint} in tests/package/interface.cmake.")
endif()
