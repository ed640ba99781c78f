add_library(anyview_cloud
  box.cc cell_set.cc mesh.cc point_cloud.cc point_set.cc point_totals.cc pose.cc records.cc)
target_link_libraries(anyview_cloud PUBLIC anyview_base PRIVATE ${ANYVIEW_EIGEN})
