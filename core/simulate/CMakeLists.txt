add_library(anyview_simulate
  range_image.cc sample_shapes.cc scan.cc sensor_spec.cc spinning_lidar.cc street.cc surface.cc
  voxel_view.cc)
target_link_libraries(anyview_simulate PUBLIC anyview_cloud PRIVATE ${ANYVIEW_EIGEN})
add_subdirectory(world)
