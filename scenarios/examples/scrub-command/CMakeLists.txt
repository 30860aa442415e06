cmake_minimum_required(VERSION 3.22)
project(scrub-command LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(scrub-command MODULE scrub.cpp)
target_link_libraries(scrub-command PRIVATE laegis::laegis)
