cmake_minimum_required(VERSION 3.22)
project(list_parameters LANGUAGES CXX)

find_package(laegis REQUIRED)
add_executable(list_parameters main.cpp)
target_link_libraries(list_parameters PRIVATE laegis::laegis)
