cmake_minimum_required(VERSION 3.22)
project(old LANGUAGES CXX)

find_package(laegis 0.1 REQUIRED)
add_library(old MODULE firmware.cpp host.cpp gpu.cpp)
target_link_libraries(old PRIVATE laegis::laegis)
