# The layers that contain or directly call SIMD code. They need no Protobuf or gRPC; see ./run.
cmake_minimum_required(VERSION 3.25)
project(anyview_kernels LANGUAGES CXX)

cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
include(${PROJECT_SOURCE_DIR}/core/settings.cmake)
find_package(Eigen3 CONFIG REQUIRED)
set(ANYVIEW_EIGEN Eigen3::Eigen)
foreach(directory base cloud kernels ml)
  add_subdirectory(${PROJECT_SOURCE_DIR}/core/${directory} ${directory} EXCLUDE_FROM_ALL)
endforeach()

find_package(GTest CONFIG REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../core/kernels/*_test.cc ../core/ml/*_test.cc)
add_executable(kernel-tests ${sources})
target_compile_options(kernel-tests PRIVATE -O0)
target_link_libraries(kernel-tests
  PRIVATE anyview_fit anyview_simd Eigen3::Eigen GTest::gmock GTest::gtest_main)
