add_library(anyview_client
  client.cc recognition_stream.cc track_stream.cc
  internal/channel.cc internal/failover.cc internal/replay_log.cc internal/session_router.cc
  internal/site_router.cc internal/sweep_log.cc internal/target.cc)
target_link_libraries(anyview_client
  PUBLIC anyview_wire PRIVATE anyview_model_file absl::synchronization)

add_library(anyview::client ALIAS anyview_client)

add_subdirectory(cli)

add_executable(example-gateway EXCLUDE_FROM_ALL examples/gateway.cc)
target_link_libraries(example-gateway PRIVATE anyview_client)
add_executable(example-counter EXCLUDE_FROM_ALL examples/counter.cc)
target_link_libraries(example-counter PRIVATE anyview_client)
