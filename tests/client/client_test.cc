#include "client/client.h"

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <map>
#include <set>
#include <thread>

#include "client/recognition_stream.h"
#include "core/base/errors.h"
#include "core/detect/find_objects.h"
#include "core/simulate/street.h"
#include "tests/support/test_server.h"

namespace anyview {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The final results of a stream, by session. Read it after the stream has closed.
struct FinalResults {
  RecognitionStream::Handler MakeHandler() {
    return [this](const std::string& session, const absl::StatusOr<Verdict>& verdict) {
      if (!verdict.ok() || verdict->final) by_session[session].push_back(verdict);
    };
  }

  std::map<std::string, std::vector<absl::StatusOr<Verdict>>> by_session;
};

using ClientTest = ServerTest;

TEST_F(ClientTest, UnaryAndInterleavedStreamVerdictsEqualInProcessVerdicts) {
  for (const std::string model : {"street", "templates"}) {
    Random random(1);
    std::vector<PointCloud> objects;
    std::vector<std::vector<PointCloud>> chunks;
    for (uint64_t seed = 0; seed < 40; ++seed) {
      PointCloud& object = objects.emplace_back(SampleScan(seed % 2 == 0 ? "van" : "person", seed));
      if (seed % 3 == 0) RoundToFloats(object);
      chunks.push_back(ShuffleAndChunk(object, random));
    }
    FinalResults final_results;
    RecognitionStream stream(address_, {model}, final_results.MakeHandler());
    for (size_t open_count = objects.size(); open_count > 0;) {
      const size_t i = random.SampleIndex(objects.size());
      if (chunks[i].empty()) continue;
      stream.Send(std::to_string(i), chunks[i].back(),
                  {.skip_verdict = random.SampleBernoulli(0.5), .last = chunks[i].size() == 1});
      chunks[i].pop_back();
      open_count -= chunks[i].empty() ? 1 : 0;
    }
    stream.Close();
    const auto unary = Client(address_).Classify({model}, objects).value();
    for (size_t i = 0; i < objects.size(); ++i) {
      const Verdict expected = ClassifyInProcess(objects[i], model);
      EXPECT_EQ(unary[i].value(), expected);
      EXPECT_THAT(final_results.by_session[std::to_string(i)], ElementsAre(expected));
    }
  }
}

TEST_F(ClientTest, ClassifiesObjectAboveMessageLimit) {
  const PointCloud car = SampleScan("car");
  PointCloud large_object;
  while (large_object.size() < 3000000)
    large_object.points.insert(large_object.points.end(), car.points.begin(), car.points.end());
  const auto results =
      Client(address_).Classify({"street"}, std::vector{car, large_object, PointCloud{}}).value();
  EXPECT_EQ(results[0].value(), ClassifyInProcess(car));
  EXPECT_EQ(results[1].value(), ClassifyInProcess(large_object));
  EXPECT_EQ(GetReason(results[2].status()), "EMPTY_CLOUD");
}

TEST_F(ClientTest, DropsRemainingChunksOfFailedSession) {
  const PointCloud car = SampleScan("car");
  FinalResults final_results;
  RecognitionStream stream(address_, {"street"}, final_results.MakeHandler());
  stream.Send("a", {.points = car.points, .intensity = {1}});
  stream.Send("a", car);
  stream.Send("a", car, {.last = true});
  stream.Send("a", car, {.last = true});
  stream.Send("unfinished", car);
  stream.Close();
  ASSERT_EQ(final_results.by_session["a"].size(), 2);
  EXPECT_EQ(GetReason(final_results.by_session["a"][0].status()), "BAD_LAYOUT");
  EXPECT_EQ(final_results.by_session["a"][1].value(), ClassifyInProcess(car));
  EXPECT_EQ(GetReason(final_results.by_session["unfinished"].at(0).status()), "CANCELLED");
}

TEST_F(ClientTest, FailoverDeliversEachVerdictExactlyOnce) {
  const auto collect_verdicts = [&](const std::set<size_t>& restarts) {
    std::vector<Verdict> results;
    std::atomic<size_t> count = 0;
    RecognitionStream stream(address_, {"street"},
                             [&](const std::string&, const absl::StatusOr<Verdict>& verdict) {
                               results.push_back(verdict.value());
                               ++count;
                             },
                             {.replay_bytes = 4 << 20});
    // Far more views than are pooled, or than fit in replay_bytes.
    for (size_t view = 0; view < 200; ++view) {
      stream.Send("a", SampleScan(view % 7 == 0 ? "van" : "car", view),
                  {.end_view = true, .last = view == 199});
      while (count + 8 < view) std::this_thread::yield();
      if (restarts.contains(view)) RestartServer({.drain_seconds = 0});
    }
    stream.Close();
    return results;
  };
  RestartServer({.drain_seconds = 0});
  const std::vector<Verdict> expected = collect_verdicts({});
  ASSERT_EQ(expected.size(), 200);
  EXPECT_EQ(collect_verdicts({0, 1, 30, 150, 198}), expected);
}

TEST_F(ClientTest, SessionFailsAboveReplayLimitOrAfterFailoverTimeout) {
  const PointCloud car = SampleScan("car");
  for (const bool server_restarts : {true, false}) {
    RestartServer({.drain_seconds = 0});
    std::array<std::promise<absl::StatusOr<Verdict>>, 3> results;
    size_t count = 0;
    RecognitionStream stream(
        address_, {"street"},
        [&](const std::string&, const absl::StatusOr<Verdict>& verdict) {
          results.at(count++).set_value(verdict);
        },
        server_restarts ? StreamOptions{.replay_bytes = 1000}
                        : StreamOptions{.failover = std::chrono::milliseconds(200)});
    stream.Send("interrupted", car);
    ASSERT_TRUE(results[0].get_future().get().ok());
    server_.reset();
    if (server_restarts) RestartServer();
    const absl::Status status = results[1].get_future().get().status();
    EXPECT_EQ(GetReason(status), "CONNECTION_LOST");
    EXPECT_TRUE(IsRetryable(status));
    if (!server_restarts) RestartServer();
    stream.Send("interrupted", car, {.last = true});
    stream.Send("next", car, {.last = true});
    EXPECT_EQ(results[2].get_future().get().value(), ClassifyInProcess(car));
  }
}

TEST_F(ClientTest, FindObjectsEqualsInProcessResult) {
  Random random(1);
  const PointCloud sweep = SimulateSweep(MakeSampleStreet(random), {}, {{0, 0, 2}}, random);
  const PointCloud background = SliceRows(sweep, 0, sweep.size() / 3);
  const Search search{.region = Bounds{{-30, -12, -kInfinity}, {30, 20, kInfinity}},
                      .min_points = 30,
                      .max_size = 20};
  const Findings remote =
      Client(address_).FindObjects({"street"}, sweep, search, background).value();
  const Findings local = FindObjects(LoadModel(model_directory_ / "street.anyview").value(), sweep,
                                     search, Background(background))
                             .value();
  EXPECT_GE(local.verdicts.size(), 3);
  EXPECT_EQ(remote.verdicts, local.verdicts);
  EXPECT_EQ(remote.scene.clusters, local.scene.clusters);
  EXPECT_EQ(remote.scene.pose, local.scene.pose);
  EXPECT_EQ(remote.scene.ground, local.scene.ground);
}

TEST_F(ClientTest, ListsAndDescribesModels) {
  const Client client(address_);
  const v1::ListModelsResponse list = client.ListModels().value();
  ASSERT_EQ(list.models_size(), 2);
  EXPECT_EQ(list.models(1).method(), "separation");
  EXPECT_EQ(list.failures(0).name(), "broken");
  EXPECT_EQ(client.DescribeModel("street").value().classes(1).label(), "car");
  EXPECT_EQ(GetReason(client.DescribeModel("broken").status()), "DAMAGED_MODEL");
  EXPECT_EQ(GetReason(client.Classify({"nope"}, std::vector<PointCloud>(1)).status()),
            "UNKNOWN_MODEL");
  EXPECT_THAT(GetMessage(Server::Start({.models = model_directory_, .listen = address_}).status()),
              HasSubstr("in use"));
}

}  // namespace
}  // namespace anyview
