#include "client/cli/shared_options.h"

#include "client/cli/method_options.h"

namespace anyview::cli {

void AddJsonOption(CLI::App& app, bool& json) {
  app.add_flag("--json", json, "Print one JSON object per line");
}

void AddReadOptions(CLI::App& app, ReadOptions& options) {
  CLI::App& group = *app.add_option_group("Reading points");
  AddParsedOption(group, "--columns", options.columns, ParseColumns,
                  "Column names of a table, such as _,intensity,_,x,y,z");
  AddParsedOption(group, "--units", options.unit, ParseUnit,
                  "Length unit: m, cm, mm, km, in, ft, us-ft, or metres per unit");
  AddParsedOption(group, "--up", options.up, ParseUpAxis, "Up axis, such as --up=-z");
  CLI::Option* pose = AddParsedOption(
      group, "--pose", options.pose, ParsePose,
      "Sensor pose, for points in the sensor frame: x,y,z[,roll,pitch,yaw | ,qx,qy,qz,qw]");
  AddParsedOption(group, "--sensor", options.sensor, ParsePosition,
                  "Sensor position x,y,z, for points in world coordinates")
      ->excludes(pose);
  group.add_option("--format", options.format,
                   "File format, overriding the extension: ply, csv, bin, ...");
  group.add_option("--stride", options.stride, "Record size of a .bin file, in bytes")
      ->check(CLI::Range(12, 65536));
  group.add_option("--decimal", options.decimal_mark, "Decimal mark of text files: . or ,")
      ->check(CLI::IsMember({".", ","}));
  group.add_option("--encoding", options.encoding,
                   "Encoding of text files that are not UTF-8, such as windows-1252");
}

void AddRecordingOptions(CLI::App& app, RecordingOptions& options) {
  CLI::App& group = *app.add_option_group("Recordings");
  group.add_option("--topic", options.topic, "PointCloud2 topic; required if there are several");
  CLI::Option* frame = group.add_option("--frame", options.frame,
                                        "Fixed frame of the poses, from tf, such as odom or map");
  CLI::Option* odometry = group
                              .add_option("--odometry", options.odometry_topic,
                                          "Odometry or PoseStamped topic with the poses")
                              ->type_name("TOPIC");
  group.add_flag("--no-poses", options.ignore_poses, "Ignore the recording's tf and odometry")
      ->excludes(frame)
      ->excludes(odometry);
}

void AddFileOptions(CLI::App& app, FileArguments& arguments) {
  app.add_option("FILE", arguments.files, "Point or mesh files; - is standard input")->required();
  AddJsonOption(app, arguments.json);
  AddReadOptions(app, arguments.read_options);
}

void AddDatasetOptions(CLI::App& app, DatasetArguments& arguments) {
  app.add_option("DATA", arguments.dataset_path,
                 "A directory with one subdirectory per class, or a CSV manifest")
      ->required();
  AddJsonOption(app, arguments.json);
  AddThreadsOption(app, arguments.threads);
  AddTrainOptions(app, arguments.train);
  AddReadOptions(app, arguments.read_options);
}

void AddTrainOptions(CLI::App& app, TrainOptions& train) {
  CLI::App& group = *app.add_option_group("Training");
  AddSeedOption(group, train.seed);
  AddUnknownRateOption(group, train.unknown_rate);
  group.add_flag("--render-clouds", train.render_clouds,
                 "Treat clouds as dense, complete shapes, and scan them like meshes");
  AddMethodOptions(app, train);
}

void AddSensorOptions(CLI::App& app, SensorSpec& sensor, const std::string& heading) {
  CLI::App& group = *app.add_option_group(heading);
  const auto add_sensor_option = [&](const std::string& name, auto& value, const std::string& help,
                                     auto typical_value) {
    group.add_option(name, value, fmt::format("{} (typical: {})", help, typical_value));
  };
  const VoxelSensor imaging;
  add_sensor_option("--pixel", sensor.pixel, "Imaging: cross-range pixel size, in metres",
                    imaging.pixel);
  add_sensor_option("--range-resolution", sensor.range_resolution,
                    "Imaging: voxel depth, in metres", imaging.range_resolution);
  add_sensor_option("--elevation", sensor.elevation,
                    "Imaging: sensor elevation above the horizon, in degrees", imaging.elevation);
  add_sensor_option("--noise", sensor.noise,
                    "Imaging: fraction of voxels displaced by up to one voxel", imaging.noise);
  const MountedLidar spinning;
  add_sensor_option("--beams", sensor.beams, "Spinning: number of beams", spinning.lidar.beams);
  add_sensor_option("--lowest-beam", sensor.lowest_beam,
                    "Spinning: elevation of the lowest beam, in degrees",
                    spinning.lidar.lowest_beam);
  add_sensor_option("--highest-beam", sensor.highest_beam,
                    "Spinning: elevation of the highest beam, in degrees",
                    spinning.lidar.highest_beam);
  add_sensor_option("--angular-step", sensor.angular_step,
                    "Spinning: azimuth step between columns, in degrees",
                    spinning.lidar.angular_step);
  add_sensor_option("--range-noise", sensor.range_noise,
                    "Spinning: standard deviation of the range, in metres",
                    spinning.lidar.range_noise);
  add_sensor_option("--range", sensor.range,
                    "Spinning: horizontal distance to the object, in metres", spinning.range);
  add_sensor_option("--height", sensor.height,
                    "Spinning: sensor height above the ground, in metres", spinning.height);
  add_sensor_option("--tilt", sensor.tilt, "Spinning: downward tilt, in degrees", spinning.tilt);
  group.add_option("--thin", sensor.mean_point_count,
                   "Subsample to a Poisson-distributed point count with this mean");
  group.add_option("--ground", sensor.ground_margin,
                   "Add ground with this margin around the object, in metres");
  group.add_option("--hide", sensor.occluded_fraction,
                   "Occlude this fraction of the points, from one side or from below");
}

void AddUnknownRateOption(CLI::App& app, double& rate) {
  app.add_option("--unknown-rate", rate, "Fraction of known objects that may be flagged unknown")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 0.5));
}

void AddSeedOption(CLI::App& app, uint64_t& seed) {
  app.add_option("--seed", seed, "Random seed; equal inputs and seeds give equal results")
      ->capture_default_str();
}

void AddThreadsOption(CLI::App& app, int& threads) {
  app.add_option("--threads", threads, "Number of threads (default: one per core)")
      ->check(CLI::Range(0, 1024));
}

CLI::Option* AddServerOptions(CLI::App& app, ServerArguments& server) {
  CLI::Option* address =
      app.add_option("--server", server.address, "Server address")->type_name("HOST:PORT");
  CLI::App& group = *app.add_option_group("Credentials");
  Credentials& credentials = server.credentials;
  const auto add_file_option = [&](const std::string& name, std::string& file,
                                   const std::string& help) {
    group.add_option(name, file, help)->check(CLI::ExistingPath.description(""))->type_name("FILE");
  };
  group.add_flag("--tls", credentials.tls, "Use TLS; each of the next four implies it");
  add_file_option("--ca", credentials.ca_file,
                  "CA certificates in PEM (default: the system trust store)");
  add_file_option("--cert", credentials.certificate_file, "Client certificate, in PEM");
  add_file_option("--key", credentials.key_file, "Private key of the client certificate, in PEM");
  group.add_option("--server-name", credentials.server_name,
                   "Expected name in the server certificate (default: HOST)");
  // No option takes the token itself, because command lines are visible to all users.
  add_file_option("--token-file", credentials.token_file,
                  "File with a bearer token (default: $ANYVIEW_TOKEN)");
  if (const char* token = std::getenv("ANYVIEW_TOKEN")) credentials.token = token;
  group.add_flag("--insecure", credentials.insecure,
                 "Allow sending the token without TLS to a non-loopback address");
  return address;
}

}  // namespace anyview::cli
