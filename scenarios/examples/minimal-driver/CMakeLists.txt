cmake_minimum_required(VERSION 3.22)
project(minimal-driver LANGUAGES CXX)

find_package(laegis REQUIRED)
add_library(minimal-driver MODULE minimal_driver.cpp)
target_link_libraries(minimal-driver PRIVATE laegis::laegis)
