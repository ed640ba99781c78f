#pragma once

#include <absl/status/status.h>

#include <utility>

// Error propagation for functions that return absl::Status or absl::StatusOr. The names are common
// in other code bases, so no installed header includes this one.

// Returns the status of `expression` from the enclosing function unless it is OK.
#define RETURN_IF_ERROR(expression)                              \
  do {                                                           \
    ::absl::Status anyview_macro_status = (expression);          \
    if (!anyview_macro_status.ok()) return anyview_macro_status; \
  } while (false)

// Evaluates an absl::StatusOr expression. Returns its status from the enclosing function if it
// failed, and otherwise moves its value to `target`, which is a declaration or an lvalue. Expands
// to several statements, so it cannot be the body of an `if` without braces.
#define ASSIGN_OR_RETURN(target, ...) \
  ANYVIEW_ASSIGN_OR_RETURN(ANYVIEW_CONCATENATE(anyview_result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define ANYVIEW_ASSIGN_OR_RETURN(result, target, ...)  \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define ANYVIEW_CONCATENATE(a, b) ANYVIEW_CONCATENATE_EXPANDED(a, b)
#define ANYVIEW_CONCATENATE_EXPANDED(a, b) a##b
