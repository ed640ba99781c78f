#pragma once

#include <absl/status/status.h>
#include <prometheus/gauge.h>

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/errors.h"

namespace anyview {

// A limit on a counted resource, such as bytes, sessions or calls. Thread-safe and lock-free.
class ResourceQuota {
 public:
  // Describes the resource in the error for an exhausted quota.
  struct Resource {
    Reason reason;
    std::string_view unit;
    std::string_view flag;
  };

  // An amount charged to a quota, and released on destruction. Not thread-safe.
  class Lease {
   public:
    explicit Lease(ResourceQuota& quota) : quota_(quota) {}
    Lease(Lease&& other) noexcept
        : quota_(other.quota_), amount_(std::exchange(other.amount_, 0)) {}
    ~Lease() { ShrinkTo(0); }

    // Fails, and changes nothing, if growth would raise usage above `max_utilization` of a limit.
    // The reason is TOO_LARGE if `amount` alone exceeds the limit, since a retry cannot succeed.
    absl::Status Resize(size_t amount, double max_utilization = 1);

    // A no-op if the lease is already at most `amount`.
    void ShrinkTo(size_t amount);

   private:
    ResourceQuota& quota_;
    size_t amount_ = 0;
  };

  // A server-wide quota. `gauge`, if not null, tracks the usage.
  ResourceQuota(Resource resource, size_t limit, prometheus::Gauge* gauge = nullptr)
      : resource_(resource), limit_(limit), gauge_(gauge) {}

  // One client's quota. Its leases are also charged to `parent`.
  ResourceQuota(ResourceQuota& parent, std::string client_name)
      : resource_(parent.resource_),
        limit_(parent.limit()),
        parent_(&parent),
        client_name_(std::move(client_name)) {}

  // Sets a client's limit to `fraction` of its parent's, and at least 1. Existing leases remain.
  void SetFraction(double fraction);

  size_t limit() const { return limit_; }
  size_t used() const { return used_; }

 private:
  absl::Status Acquire(size_t amount, double max_utilization);
  void Release(size_t amount);
  std::string DescribeLimit() const;

  const Resource resource_;
  std::atomic<size_t> limit_;
  std::atomic<size_t> used_ = 0;
  prometheus::Gauge* const gauge_ = nullptr;
  ResourceQuota* const parent_ = nullptr;
  const std::string client_name_;
};

}  // namespace anyview
