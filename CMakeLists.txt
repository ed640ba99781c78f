cmake_minimum_required(VERSION 3.25)
project(anyview VERSION 0.2.0 LANGUAGES CXX C)

option(ANYVIEW_TESTS "Build the tests" OFF)
option(ANYVIEW_BENCHMARKS "Build the benchmarks" OFF)
option(ANYVIEW_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)
option(ANYVIEW_PYTHON_ONLY "Build only the Python module, as setup.py does" OFF)

include(core/settings.cmake)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
  # By default, ccache does not cache a compilation that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

add_link_options(-Wl,--as-needed)

find_package(OpenSSL REQUIRED)
# Debian's Protobuf has no config file; later releases need theirs.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
if(NOT ANYVIEW_PYTHON_ONLY)
  find_package(spdlog CONFIG REQUIRED)
  find_package(CLI11 CONFIG REQUIRED)
  find_package(nlohmann_json CONFIG REQUIRED)
  find_package(gRPC CONFIG REQUIRED)
endif()

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(core/io)

# What an embedding program links, and what core/anyview.h declares.
add_library(anyview_core INTERFACE)
target_link_libraries(anyview_core INTERFACE anyview_track anyview_model_file)
add_library(anyview::core ALIAS anyview_core)

add_subdirectory(wire)
if(ANYVIEW_PYTHON_ONLY OR ANYVIEW_TESTS OR ANYVIEW_BENCHMARKS)
  add_subdirectory(client/python/native)
endif()
if(ANYVIEW_PYTHON_ONLY)
  include(deploy/precompiled-headers.cmake)
  return()
endif()

add_subdirectory(server)
add_subdirectory(client)
enable_testing()
add_subdirectory(tests)
include(deploy/precompiled-headers.cmake)
include(deploy/install.cmake)
