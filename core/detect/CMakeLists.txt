add_library(anyview_detect
  background.cc box.cc cluster_builder.cc clusters.cc find_objects.cc fragments.cc ground_plane.cc
  fusion.cc labeled_sweep.cc sweep_classification.cc
  depth_image.cc detector.cc leveled_sweep.cc pillar_grid.cc proposals.cc region.cc scene.cc terrain.cc)
target_link_libraries(anyview_detect
  PUBLIC anyview_recognize absl::flat_hash_set PRIVATE ${ANYVIEW_EIGEN})
