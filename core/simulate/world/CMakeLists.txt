add_library(anyview_world
  body.cc catalog.cc furniture.cc people.cc structures.cc vegetation.cc vehicles.cc
  ground.cc lots.cc scene_builder.cc site_layouts.cc street_layout.cc
  lidar.cc mesh_bvh.cc ray_caster.cc render.cc traffic.cc world.cc)
target_link_libraries(anyview_world PUBLIC anyview_cloud PRIVATE ${ANYVIEW_EIGEN})
