#pragma once

namespace anyview {

// Calls `body`, compiled for AVX2 if the CPU has it, so that the compiler vectorizes its loops with
// twice the width. FMA is not enabled, so the result is the same on every CPU. Only code that can
// be inlined into `body` is affected.
template <typename Body>
auto RunVectorized(Body body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2"))
    return [&]() __attribute__((target("avx2"), flatten)) { return body(); }();
#endif
  return body();
}

}  // namespace anyview
