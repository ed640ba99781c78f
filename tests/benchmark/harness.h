#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <utility>

// Conventions shared by the Google Benchmark programs. run.py interleaves the repetitions of a
// program's benchmarks, takes each one's fastest, and prints their ratios.
namespace anyview {

// Registers `operation` as a wall-clock benchmark. `counters` are reported with its times.
inline benchmark::internal::Benchmark* RegisterOperation(const std::string& name,
                                                         int repetition_count,
                                                         std::function<void()> operation,
                                                         benchmark::UserCounters counters = {}) {
  const auto run = [operation = std::move(operation),
                    counters = std::move(counters)](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) operation();
    state.counters = counters;
  };
  return benchmark::RegisterBenchmark(name.c_str(), run)
      ->Repetitions(repetition_count)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace anyview
