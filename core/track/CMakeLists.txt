add_library(anyview_track
  assignment.cc association.cc checkpoint.cc counting.cc motion_filter.cc object_track.cc
  occupancy_grid.cc sensor_state.cc sensor_view.cc site.cc sweep_sensors.cc tracker.cc)
target_link_libraries(anyview_track PUBLIC anyview_detect PRIVATE ${ANYVIEW_EIGEN} OpenSSL::Crypto)
