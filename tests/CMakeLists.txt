if(ANYVIEW_TESTS OR ANYVIEW_FUZZERS)
  add_subdirectory(fuzz)
endif()
if(ANYVIEW_BENCHMARKS)
  add_subdirectory(benchmark)
endif()
if(NOT ANYVIEW_TESTS)
  return()
endif()

find_package(GTest CONFIG REQUIRED)
# Debian's interpreter, for which deploy/setup.sh installs pytest and NumPy.
find_program(ANYVIEW_PYTHON python3 HINTS /usr/bin REQUIRED)

find_package(ZLIB REQUIRED)
include(GoogleTest)

# The end-to-end tests run the examples, which are not in the default target otherwise.
add_custom_target(examples ALL)
add_dependencies(examples example-gateway example-counter)

# Builds every test that does not use gRPC, in which ThreadSanitizer reports false races.
add_custom_target(unit-tests)

add_library(test_samples support/samples.cc)
target_link_libraries(test_samples PUBLIC anyview_model_file anyview_train GTest::gmock)
target_compile_options(test_samples PRIVATE -O1)

# Each test is a process of its own, so the models that tests share are trained once, by the build.
set(sample_model_directory ${CMAKE_CURRENT_BINARY_DIR}/sample_models)
target_compile_definitions(test_samples
  PRIVATE ANYVIEW_SAMPLE_MODEL_DIRECTORY="${sample_model_directory}")
add_executable(train-sample-models support/train_sample_models.cc)
target_link_libraries(train-sample-models PRIVATE test_samples)
add_custom_command(OUTPUT ${sample_model_directory}/stamp DEPENDS train-sample-models
  COMMAND ${CMAKE_COMMAND} -E make_directory ${sample_model_directory}
  COMMAND train-sample-models ${sample_model_directory}
  COMMAND ${CMAKE_COMMAND} -E touch ${sample_model_directory}/stamp)
add_custom_target(sample-models DEPENDS ${sample_model_directory}/stamp)

find_package(Eigen3 CONFIG REQUIRED)

# Builds DIRECTORY/*_test.cc into NAME-tests, and registers each test with LABEL. A directory
# without such a file gets a failing test.
function(add_test_directory directory label)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*_test.cc)
  string(REPLACE "/" "-" name ${directory})
  if(NOT sources)
    add_test(NAME ${name}-has-test-sources COMMAND ${CMAKE_COMMAND} -E false)
    set_tests_properties(${name}-has-test-sources PROPERTIES LABELS ${label})
    return()
  endif()
  add_executable(${name}-tests ${sources})
  target_link_libraries(${name}-tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_options(${name}-tests PRIVATE -O0)
  if(test_samples IN_LIST ARGN)
    add_dependencies(${name}-tests sample-models)
  endif()
  gtest_discover_tests(${name}-tests DISCOVERY_MODE PRE_TEST
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES LABELS ${label}
    DISCOVERY_TIMEOUT 60)
  if(label STREQUAL unit)
    add_dependencies(unit-tests ${name}-tests)
  endif()
endfunction()

add_test_directory(core/base unit anyview_base)
add_test_directory(core/cloud unit anyview_cloud)
add_test_directory(core/kernels unit anyview_kernels anyview_simd)
add_test_directory(core/ml unit anyview_ml)
add_test_directory(core/ml/fit unit anyview_fit Eigen3::Eigen)
add_test_directory(core/methods unit anyview_file_schema anyview_simd test_samples)
add_test_directory(core/recognize unit anyview_simd test_samples)
add_test_directory(core/detect unit anyview_detect test_samples)
add_test_directory(core/track unit anyview_core anyview_simulate anyview_world Eigen3::Eigen OpenSSL::Crypto)
add_test_directory(core/simulate unit anyview_simulate)
add_test_directory(core/simulate/world unit anyview_world)
add_test_directory(core/train unit anyview_train_detector test_samples)
add_test_directory(core/evaluate unit anyview_evaluate test_samples)
add_test_directory(core/io unit anyview_files anyview_text)
add_test_directory(core/io/cloud unit anyview_cloud_file ZLIB::ZLIB)
add_test_directory(core/io/dataset unit anyview_dataset)
add_test_directory(core/io/recording unit anyview_recording)
add_test_directory(core/io/sequence unit anyview_sequence)
add_test_directory(core/io/model unit anyview_file_schema test_samples)

add_test_directory(wire service anyview_wire)

add_test_directory(server service anyview_client anyview_server test_samples)
file(GLOB server_test_sources CONFIGURE_DEPENDS server/*/*_test.cc)
target_sources(server-tests PRIVATE ${server_test_sources})

add_test_directory(client service anyview_client anyview_server anyview_world test_samples)

add_test(NAME end_to_end WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${ANYVIEW_PYTHON} -m pytest -q -ra)
set_tests_properties(end_to_end PROPERTIES
  LABELS end_to_end TIMEOUT 5400 ENVIRONMENT ANYVIEW_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
