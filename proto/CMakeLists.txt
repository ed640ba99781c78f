# A library of the code generated from FILES under ROOT, and from SERVICES with gRPC's stubs too.
function(add_proto_library name)
  cmake_parse_arguments(ARG "" "ROOT" "FILES;SERVICES" ${ARGN})
  set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  add_library(${name})
  foreach(file IN LISTS ARG_FILES ARG_SERVICES)
    set(outputs ${out}/${file}.pb.cc ${out}/${file}.pb.h)
    set(flags --cpp_out=${out})
    if(file IN_LIST ARG_SERVICES AND NOT ANYVIEW_PYTHON_ONLY)
      list(APPEND outputs ${out}/${file}.grpc.pb.cc ${out}/${file}.grpc.pb.h)
      list(APPEND flags --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(OUTPUT ${outputs} DEPENDS ${ARG_ROOT}/${file}.proto VERBATIM
      COMMAND protobuf::protoc --proto_path=${ARG_ROOT} ${flags} ${file}.proto)
    target_sources(${name} PRIVATE ${outputs})
  endforeach()
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf)
  # Generated sources reuse the names of static variables, so they cannot share a translation unit.
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${name} PRIVATE -w -O2)
endfunction()

add_proto_library(anyview_file_schema ROOT ${CMAKE_CURRENT_SOURCE_DIR}
  FILES anyview/v1/geometry anyview/v1/model_file)

add_proto_library(anyview_api ROOT ${CMAKE_CURRENT_SOURCE_DIR}
  FILES anyview/v1/points anyview/v1/scene anyview/v1/track anyview/v1/verdict
  SERVICES anyview/v1/models anyview/v1/recognizer)
target_link_libraries(anyview_api PUBLIC anyview_file_schema)
if(ANYVIEW_PYTHON_ONLY)
  return()
endif()
target_link_libraries(anyview_api PUBLIC gRPC::grpc++)

# The schemas of gRPC's health and reflection services, which the server implements.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)
add_proto_library(anyview_health_schema ROOT ${GRPC_PROTO_DIR}
  FILES grpc/health/v1/health grpc/reflection/v1alpha/reflection)
