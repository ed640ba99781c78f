add_library(anyview_simd INTERFACE)
target_link_libraries(anyview_simd INTERFACE hwy::hwy)
# The kernels store vectors in arrays, which scalable vector types do not allow; Arm uses NEON.
# x86 CPUs without SSE4 use the scalar target.
target_compile_definitions(anyview_simd INTERFACE HWY_WANT_AVX3_DL
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

add_library(anyview_kernels
  binning.cc cube_field.cc dense_layer.cc gemm.cc incremental_histogram.cc linear_map.cc
  local_shape.cc morton_order.cc neighbor_search.cc pair_kernel.cc reflection_kernel.cc
  surface_patch.cc)
target_link_libraries(anyview_kernels PUBLIC anyview_cloud PRIVATE anyview_simd ${ANYVIEW_EIGEN})
# Highway includes each of these sources once per instruction set.
set_source_files_properties(dense_layer.cc neighbor_search.cc
  gemm.cc linear_map.cc local_shape.cc pair_kernel.cc reflection_kernel.cc
  surface_patch.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Only the pair kernel uses the vector population count that AVX3_DL adds to AVX3.
set_source_files_properties(dense_layer.cc neighbor_search.cc
  gemm.cc linear_map.cc local_shape.cc reflection_kernel.cc
  surface_patch.cc PROPERTIES COMPILE_OPTIONS -UHWY_WANT_AVX3_DL)
