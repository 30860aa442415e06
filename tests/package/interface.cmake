# The fingerprint of the installed headers, without comments and blanks, when their interface
# version was last considered.
set(considered "d610286b76a805d2c75709d76a7943e29f4363620b9ef96c67b3b2d702b75780")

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
