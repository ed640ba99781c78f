// anyview._native, which _in_process.py wraps and _native.pyi declares. Options and results are
// serialized messages of the API, so the results are those of the client.

#include <cxxabi.h>
#include <google/protobuf/arena.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "client/python/native/array_cloud.h"
#include "core/anyview.h"
#include "core/base/status_macros.h"
#include "wire/conversions.h"
#include "wire/scene_conversions.h"
#include "wire/track_conversions.h"

namespace anyview::python {
namespace {

namespace py = pybind11;

// Releases the GIL during its lifetime. Before 3.14, Python unwinds a daemon thread that requests
// the GIL while the interpreter exits, which aborts the process in py::gil_scoped_release. This
// class blocks that thread instead, as 3.14 does.
class ScopedGilRelease {
 public:
  ScopedGilRelease() = default;
  ScopedGilRelease(const ScopedGilRelease&) = delete;
  ScopedGilRelease& operator=(const ScopedGilRelease&) = delete;

  ~ScopedGilRelease() {
    try {
      PyEval_RestoreThread(thread_state_);
    } catch (const abi::__forced_unwind&) {
      while (true) pause();
    }
  }

 private:
  PyThreadState* const thread_state_ = PyEval_SaveThread();
};

// Returns the value of the absl::StatusOr that `function` returns, or raises it as AnyviewError.
auto CallWithoutGil(const auto& function) {
  auto result = [&] {
    const ScopedGilRelease release;
    return function();
  }();
  if (const absl::Status& status = result.status(); !status.ok()) {
    py::module_::import("anyview._in_process")
        .attr("raise_error")(status.raw_code(), GetReason(status), py::bytes(GetMessage(status)));
  }
  return std::move(result).value();
}

template <typename Message>
absl::StatusOr<Message> ParseMessage(const std::string& bytes) {
  Message message;
  if (message.ParseFromString(bytes)) return message;
  return MakeError(reason::kBadRequest, "cannot parse the {}", message.GetTypeName());
}

template <typename Message>
std::string SerializeAs(const auto& value) {
  google::protobuf::Arena arena;
  Message& message = *google::protobuf::Arena::CreateMessage<Message>(&arena);
  ToMessage(value, message);
  return message.SerializeAsString();
}

// glibc returns free memory to the kernel above twice the size of the largest mapped block that was
// ever freed. Below a sweep's working set, each call then spends a tenth of its time in page
// faults. Freeing one large block has the effect of a large temporary array; unlike mallopt, it
// does not override the program's own settings.
void RaiseMallocTrimThreshold() {
  void* volatile block = std::malloc(size_t{24} << 20);
  std::free(block);
}

class NativeTracker {
 public:
  explicit NativeTracker(Tracker tracker) : tracker_(std::move(tracker)) {}

  py::bytes Update(double timestamp, const py::list& native_clouds) {
    std::vector<ArrayCloud> chunks;
    chunks.reserve(native_clouds.size());
    for (const py::handle native_cloud : native_clouds) chunks.emplace_back(native_cloud);
    return CallWithoutGil([&]() -> absl::StatusOr<std::string> {
      Sweep sweep{.timestamp = timestamp};
      for (const ArrayCloud& chunk : chunks) {
        ASSIGN_OR_RETURN(sweep.chunks.emplace_back(), chunk.Decode());
      }
      const std::scoped_lock lock(mutex_);
      ASSIGN_OR_RETURN(const TrackUpdate update, tracker_.Update(sweep));
      return SerializeAs<v1::TrackUpdate>(update);
    });
  }

  py::bytes SaveCheckpoint() {
    return CallWithoutGil([&]() -> absl::StatusOr<std::string> {
      const std::scoped_lock lock(mutex_);
      return tracker_.SaveCheckpoint();
    });
  }

 private:
  std::mutex mutex_;  // Guards `tracker_`. Never held together with the GIL.
  Tracker tracker_;
};

class NativeModel {
 public:
  explicit NativeModel(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

  static NativeModel Load(const std::string& path) {
    return NativeModel(CallWithoutGil([&]() -> absl::StatusOr<std::shared_ptr<const Model>> {
      auto model = LoadModel(path);
      if (!model.ok()) return AnnotateStatus(path, model.status());
      return model;
    }));
  }

  static NativeModel LoadBuiltIn() { return NativeModel(CallWithoutGil(LoadBuiltInModel)); }

  py::bytes Describe() const { return SerializeAs<v1::ModelInfo>(*model_); }

  py::bytes ClassifyCloud(const py::tuple& native_cloud) const {
    const ArrayCloud arrays(native_cloud);
    return CallWithoutGil([&]() -> absl::StatusOr<std::string> {
      ASSIGN_OR_RETURN(const PointCloud cloud, arrays.Decode());
      ASSIGN_OR_RETURN(const Verdict verdict, Classify(model_, cloud));
      return SerializeAs<v1::Verdict>(verdict);
    });
  }

  py::bytes FindObjectsInSweep(const py::tuple& native_sweep, const py::object& native_background,
                               const std::string& serialized_request) const {
    const ArrayCloud sweep_arrays(native_sweep);
    std::optional<ArrayCloud> background_arrays;
    if (!native_background.is_none()) background_arrays.emplace(native_background);
    return CallWithoutGil([&]() -> absl::StatusOr<std::string> {
      ASSIGN_OR_RETURN(const auto request,
                       ParseMessage<v1::FindObjectsRequest>(serialized_request));
      ASSIGN_OR_RETURN(const PointCloud sweep, sweep_arrays.Decode());
      ASSIGN_OR_RETURN(const PointCloud background,
                       background_arrays ? background_arrays->Decode() : PointCloud{});
      RETURN_IF_ERROR(AnnotateStatus("the background", Validate(background)));
      ASSIGN_OR_RETURN(const Findings findings,
                       FindObjects(model_, sweep, ExtractSearch(request), Background(background)));
      return SerializeAs<v1::FindObjectsResponse>(findings);
    });
  }

  std::unique_ptr<NativeTracker> CreateTracker(const std::string& serialized_site,
                                               const std::string& checkpoint) const {
    return std::make_unique<NativeTracker>(CallWithoutGil([&]() -> absl::StatusOr<Tracker> {
      ASSIGN_OR_RETURN(const auto message, ParseMessage<v1::Site>(serialized_site));
      ASSIGN_OR_RETURN(Site site, FromMessage(message));
      return Tracker::Create(model_, std::move(site), checkpoint);
    }));
  }

 private:
  std::shared_ptr<const Model> model_;
};

}  // namespace

PYBIND11_MODULE(_native, module) {
  RaiseMallocTrimThreshold();
  py::class_<NativeTracker>(module, "Tracker")
      .def("update", &NativeTracker::Update)
      .def("save_checkpoint", &NativeTracker::SaveCheckpoint);
  py::class_<NativeModel>(module, "Model")
      .def_static("load", &NativeModel::Load)
      .def_static("load_built_in", &NativeModel::LoadBuiltIn)
      .def("describe", &NativeModel::Describe)
      .def("classify", &NativeModel::ClassifyCloud)
      .def("find_objects", &NativeModel::FindObjectsInSweep)
      .def("create_tracker", &NativeModel::CreateTracker);
}

}  // namespace anyview::python
