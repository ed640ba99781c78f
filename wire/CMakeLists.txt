add_library(anyview_wire
  compact_points.cc point_conversions.cc result_conversions.cc scene_conversions.cc site_json.cc
  track_conversions.cc)
target_link_libraries(anyview_wire PUBLIC anyview_api anyview_track)
