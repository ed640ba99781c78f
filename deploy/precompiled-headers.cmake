# Precompiles the third-party headers that most translation units include. None of the project's own
# headers is precompiled, so editing one rebuilds only its includers.
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON turns this off.
#
# GCC parses the headers again if a target's flags are incompatible with the precompiled ones, where
# Clang fails. Only GCC gets them.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
  return()
endif()

set(common_headers
  <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
  <optional> <random> <ranges> <set> <span> <string> <thread> <variant> <vector>
  <absl/status/statusor.h> <fmt/format.h>)

function(add_precompiled_header name)
  cmake_parse_arguments(ARG "" "" "HEADERS;LIBRARIES;OPTIONS" ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${name}.cc)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${name} PRIVATE absl::statusor fmt::fmt Threads::Threads ${ARG_LIBRARIES})
  target_compile_options(${name} PRIVATE ${ARG_OPTIONS})
  target_precompile_headers(${name} PRIVATE ${common_headers} ${ARG_HEADERS})
endfunction()

# Makes `target` use the precompiled header `optimized` or, if it is compiled with -O0, `unoptimized`.
# An empty name selects none.
function(reuse_precompiled_header target optimized unoptimized)
  get_target_property(type ${target} TYPE)
  get_target_property(options ${target} COMPILE_OPTIONS)
  set(header ${optimized})
  if("-O0" IN_LIST options)
    set(header ${unoptimized})
  endif()
  if(header AND NOT type MATCHES "INTERFACE_LIBRARY|UTILITY")
    target_precompile_headers(${target} REUSE_FROM ${header})
    target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
  endif()
endfunction()

# Calls reuse_precompiled_header for each target in `directory` and its subdirectories.
function(reuse_precompiled_header_in directory optimized unoptimized)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    reuse_precompiled_header(${target} "${optimized}" "${unoptimized}")
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    reuse_precompiled_header_in(${subdirectory} "${optimized}" "${unoptimized}")
  endforeach()
endfunction()

add_precompiled_header(anyview_core_pch)
foreach(directory core core/io)
  reuse_precompiled_header_in(${directory} anyview_core_pch "")
endforeach()

if(ANYVIEW_PYTHON_ONLY)
  return()
endif()

add_precompiled_header(anyview_grpc_pch LIBRARIES gRPC::grpc++ protobuf::libprotobuf HEADERS
  <google/protobuf/generated_message_reflection.h> <google/protobuf/message.h>
  <google/protobuf/wire_format.h> <grpcpp/grpcpp.h>)
reuse_precompiled_header(anyview_api anyview_grpc_pch "")
foreach(directory wire server client)
  reuse_precompiled_header_in(${directory} anyview_grpc_pch "")
endforeach()

if(ANYVIEW_TESTS)
  find_package(GTest CONFIG REQUIRED)
  add_precompiled_header(anyview_test_pch LIBRARIES GTest::gmock HEADERS <gmock/gmock.h> OPTIONS -O0)
  reuse_precompiled_header_in(tests "" anyview_test_pch)
endif()
