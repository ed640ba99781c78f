#pragma once

#include "server/rpc/call_handler.h"

// Each function adds the methods that one source file of this directory implements.
namespace anyview {

// The request size limit of methods that carry no points.
inline constexpr size_t kMaxControlRequestBytes = 8 << 10;

void AddRecognizeMethod(const Metrics& metrics, MethodTable& methods);
void AddClassifyMethod(const Metrics& metrics, MethodTable& methods);
void AddFindObjectsMethod(const Metrics& metrics, MethodTable& methods);
void AddTrackMethod(const Metrics& metrics, MethodTable& methods);
void AddModelsMethods(MethodTable& methods);

// gRPC's built-in implementations of these two would bypass the token check and the size limits.
void AddHealthMethods(MethodTable& methods);
void AddReflectionMethods(MethodTable& methods);

}  // namespace anyview
