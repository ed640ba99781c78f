# baseline_histogram.cc has its own flags, and every other target has one source.
set(CMAKE_UNITY_BUILD OFF)
find_package(benchmark CONFIG REQUIRED)

# Builds NAME_benchmark.cc into NAME-benchmark, and links the remaining arguments.
function(add_benchmark name)
  add_executable(${name}-benchmark ${name}_benchmark.cc)
  target_link_libraries(${name}-benchmark PRIVATE ${ARGN} benchmark::benchmark)
endfunction()

add_benchmark(kernel anyview_kernels anyview_simd anyview_simulate)
target_sources(kernel-benchmark PRIVATE baseline_histogram.cc)
# The baseline gets every optimization that the compiler has for this CPU.
set_source_files_properties(baseline_histogram.cc PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast" SKIP_PRECOMPILE_HEADERS ON)

add_benchmark(session anyview_core anyview_simulate)
add_benchmark(library anyview_core anyview_cloud_file)
add_benchmark(embedding anyview_core anyview_cloud_file)
add_benchmark(client anyview_client anyview_cloud_file)
add_benchmark(tracker anyview_core anyview_sequence anyview_world)
add_executable(traffic-study traffic_study.cc)
target_link_libraries(traffic-study PRIVATE anyview_core anyview_world)
add_executable(echo-server echo_server.cc)
target_link_libraries(echo-server PRIVATE anyview_api anyview_base)

# PCL is a baseline only. Its CMake package requires VTK and Qt, so find_package is not used.
find_path(PCL_INCLUDE_DIR pcl/point_cloud.h PATH_SUFFIXES pcl-1.13 pcl-1.14 pcl-1.15)
if(NOT PCL_INCLUDE_DIR)
  message(STATUS "PCL was not found: install libpcl-dev for the benchmarks against it")
  return()
endif()
find_package(Eigen3 CONFIG REQUIRED)
add_library(pcl_peer pcl_peer.cc)
target_include_directories(pcl_peer SYSTEM PRIVATE ${PCL_INCLUDE_DIR})
target_link_libraries(pcl_peer
  PUBLIC anyview_cloud
  PRIVATE Eigen3::Eigen pcl_common pcl_features pcl_filters pcl_io pcl_io_ply pcl_kdtree
          pcl_sample_consensus pcl_search pcl_segmentation)

add_benchmark(reader anyview_cloud_file pcl_peer)
add_benchmark(verdict anyview_core anyview_dataset pcl_peer)
add_benchmark(scene anyview_core anyview_cloud_file anyview_simulate pcl_peer)
