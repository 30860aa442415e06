cmake_minimum_required(VERSION 3.22)
project(list_parameters LANGUAGES CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(laegis REQUIRED)
add_executable(list_parameters main.cpp)
target_link_libraries(list_parameters PRIVATE laegis::laegis)
