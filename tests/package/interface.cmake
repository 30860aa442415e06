# The fingerprint of the installed headers, without comments and blanks, when their interface
# version was last considered.
set(considered "65f9515d4a26949229fdb62e6777c12ad0148b059e37bedb2f6088c8ca541dd0")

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
    "now break, in source or in layout, raise the version in models/base/config/registry.h. Then put "
    "${fingerprint} in tests/package/interface.cmake.")
endif()
