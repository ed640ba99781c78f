find_package(prometheus-cpp CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(ServerDependencies REQUIRED IMPORTED_TARGET libevent libutf8proc)

add_library(anyview_server
  polling/watched_file.cc
  metrics/metrics.cc metrics/metrics_endpoint.cc
  quota/client_accounts.cc quota/resource_quota.cc quota/worker_pool.cc
  auth/tls_credentials.cc auth/token_store.cc
  models/model_registry.cc
  capture/capture.cc capture/capture_store.cc capture/capture_writer.cc capture/captured_object.cc
  capture/point_reservoir.cc
  rpc/call_reactor.cc rpc/classify_method.cc rpc/dispatcher.cc rpc/find_objects_method.cc
  rpc/health_methods.cc rpc/listeners.cc rpc/models_methods.cc rpc/recognize_method.cc
  rpc/reflection_methods.cc rpc/request_decoder.cc rpc/server_state.cc rpc/session_table.cc
  rpc/track_method.cc rpc/tracked_site.cc
  server.cc)
target_link_libraries(anyview_server
  PUBLIC anyview_wire anyview_model_file anyview_health_schema prometheus-cpp::core spdlog::spdlog
         absl::flat_hash_set absl::synchronization
  PRIVATE anyview_cloud_writer anyview_text nlohmann_json::nlohmann_json OpenSSL::SSL
          PkgConfig::ServerDependencies ZLIB::ZLIB)

add_executable(anyview-server logging.cc main.cc)
target_link_libraries(anyview-server
  PRIVATE anyview_server anyview_text CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(anyview-server PRIVATE ANYVIEW_VERSION="${PROJECT_VERSION}")
# Argument parsing is not on a hot path, and optimizing CLI11 is slow.
target_compile_options(anyview-server PRIVATE -O0)
