#include <algorithm>

#include "client/cli/json.h"
#include "client/cli/report/study_report.h"
#include "core/train/train.h"

namespace anyview::cli {
namespace {

// RangeImage::kNoHit is infinite, and is serialized as null.
Json SerializeFloats(std::span<const float> values) {
  Json numbers = Json::array();
  for (const float value : values) numbers.push_back(WidenToShortestDecimal(value));
  return numbers;
}

Json SerializeHistograms(const std::vector<Histogram>& histograms) {
  Json rows = Json::array();
  for (const Histogram& histogram : histograms) rows.push_back(SerializeFloats(histogram));
  return rows;
}

Json SerializeTemplate(const HistogramTemplate& histogram_template) {
  return {{"mean", SerializeFloats(histogram_template.mean)},
          {"deviation", SerializeFloats(histogram_template.standard_deviation)}};
}

Json SerializeFeature(const FeatureStudy& feature, const Study& study) {
  Json json = {{"bin_width", feature.bin_width}};
  for (size_t i = 0; i < study.objects.size(); ++i) {
    json["objects"].push_back({{"name", study.objects[i].name},
                               {"views", SerializeHistograms(feature.views[i])},
                               {"template", SerializeTemplate(feature.templates[i])}});
  }
  for (const auto& [a, b, divergences, mean, ratios] : feature.comparisons) {
    json["comparisons"].push_back({{"a", study.objects[a].name},
                                   {"b", study.objects[b].name},
                                   {"mean_jsd", mean},
                                   {"jsd", divergences},
                                   {"snr", SerializeFloats(ratios)}});
  }
  return json;
}

Json SerializeObject(const ObjectStudy& object) {
  Json json = {{"name", object.name},
               {"dimensions", ToJson(object.dimensions)},
               {"points", object.mean_point_count},
               {"test_views", SerializeHistograms(object.test_views)},
               {"dense", SerializeFloats(object.dense)},
               {"thinned", SerializeTemplate(object.subsampled)}};
  for (size_t i = 0; i < object.images.size(); ++i) {
    const RangeImage& image = object.images[i];
    json["range_images"].push_back({{"azimuth", ObjectStudy::kAzimuths[i]},
                                    {"pixel", image.pixel},
                                    {"width", image.width},
                                    {"height", image.height},
                                    {"ranges", SerializeFloats(image.ranges)}});
  }
  return json;
}

Json SerializeCorrectCounts(const TrialResult& trial, const Study& study) {
  Json json;
  for (size_t d = 0; d < kClassifierNames.size(); ++d) {
    for (size_t i = 0; i < study.objects.size(); ++i)
      json[std::string(kClassifierNames[d])][study.objects[i].name] = trial.correct_counts[d][i];
  }
  return json;
}

}  // namespace

std::string SerializeStudyJson(const Study& study) {
  Json json = {{"sensor", FormatSensor(study.options.sensor)},
               {"seed", study.options.seed},
               {"trials", study.options.trials},
               {"norm", study.options.norm},
               {"correct", SerializeCorrectCounts(study.baseline, study)}};
  for (const Experiment& experiment : study.experiments) {
    Json& steps = json["experiments"][experiment.name] = Json::array();
    for (const TrialResult& trial : experiment.trials)
      steps.push_back({{"value", trial.value}, {"correct", SerializeCorrectCounts(trial, study)}});
  }
  for (size_t view = 0; view < kTemplateViewCount; ++view)
    json["azimuths"].push_back(GetTemplateAzimuth(view));
  for (const ObjectStudy& object : study.objects)
    json["objects"].push_back(SerializeObject(object));
  json["separation"] = SerializeFeature(study.separation, study);
  json["range"] = SerializeFeature(study.range, study);
  return SerializeJson(json);
}

}  // namespace anyview::cli
