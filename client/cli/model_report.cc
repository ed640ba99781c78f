#include "client/cli/model_report.h"

#include <fmt/format.h>

#include "client/cli/console.h"
#include "client/cli/json.h"
#include "wire/conversions.h"
#include "wire/geometry_conversions.h"

namespace anyview::cli {
namespace {

Json MakeModelJson(const v1::ModelInfo& model) {
  Json classes = Json::array();
  for (const v1::ClassInfo& info : model.classes()) {
    classes.push_back({{"label", info.label()},
                       {"examples", info.examples()},
                       {"dimensions", ToJson(FromMessage(info.dimensions()))}});
  }
  return {{"name", model.name()},
          {"version", model.version()},
          {"method", model.method()},
          {"lattice_step", model.lattice_step()},
          {"cell_cap", model.cell_cap()},
          {"needs_intensity", model.needs_intensity()},
          {"needs_pose", model.needs_pose()},
          {"whole_shapes", model.whole_shapes()},
          {"has_detector", model.has_detector()},
          {"classes", std::move(classes)}};
}

}  // namespace

void ReportModel(const v1::ModelInfo& model, bool json) {
  if (json) {
    PrintLine(SerializeJson(MakeModelJson(model)));
    return;
  }
  const std::string limits =
      model.whole_shapes()
          ? fmt::format("shapes of any size, up to {} points", model.cell_cap())
          : fmt::format("{:g} m lattice, up to {} cells", model.lattice_step(), model.cell_cap());
  PrintLine(fmt::format("{}: version {}, method {}, {}{}{}, {}", model.name(), model.version(),
                        model.method(), limits, model.needs_intensity() ? ", needs intensity" : "",
                        model.needs_pose() ? ", needs the sensor's position" : "",
                        model.has_detector() ? "with a detector" : "no detector"));
  Table rows = {{"  class", "examples", "length", "width", "height"}};
  for (const v1::ClassInfo& info : model.classes()) {
    const auto format_meters = [](double length) { return fmt::format("{:.2f} m", length); };
    rows.push_back({"  " + info.label(), std::to_string(info.examples()),
                    format_meters(info.dimensions().x()), format_meters(info.dimensions().y()),
                    format_meters(info.dimensions().z())});
  }
  for (auto& row : rows) row.resize(model.whole_shapes() ? 2 : row.size());
  PrintTable(rows);
}

void ReportModel(const Model& model, bool json) {
  v1::ModelInfo info;
  ToMessage(model, info);
  ReportModel(info, json);
}

}  // namespace anyview::cli
