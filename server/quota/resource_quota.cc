#include "server/quota/resource_quota.h"

#include <algorithm>

#include "core/base/status_macros.h"

namespace anyview {

absl::Status ResourceQuota::Lease::Resize(size_t amount, double max_utilization) {
  if (amount <= amount_) {
    ShrinkTo(amount);
    return absl::OkStatus();
  }
  if (amount > quota_.limit()) {
    return MakeError(reason::kTooLarge, "the request needs at least {} {}, which exceeds {}",
                     amount, quota_.resource_.unit, quota_.DescribeLimit());
  }
  RETURN_IF_ERROR(quota_.Acquire(amount - amount_, max_utilization));
  amount_ = amount;
  return absl::OkStatus();
}

void ResourceQuota::Lease::ShrinkTo(size_t amount) {
  if (amount < amount_) quota_.Release(std::exchange(amount_, amount) - amount);
}

void ResourceQuota::SetFraction(double fraction) {
  limit_ =
      std::max<size_t>(1, static_cast<size_t>(fraction * static_cast<double>(parent_->limit())));
}

absl::Status ResourceQuota::Acquire(size_t amount, double max_utilization) {
  const double max_used = max_utilization * static_cast<double>(limit());
  size_t used = used_.load();
  do {
    if (static_cast<double>(used + amount) > max_used)
      return MakeError(resource_.reason, "{} has been reached", DescribeLimit());
  } while (!used_.compare_exchange_weak(used, used + amount));
  if (gauge_ != nullptr) gauge_->Increment(static_cast<double>(amount));
  if (parent_ == nullptr) return absl::OkStatus();
  absl::Status status = parent_->Acquire(amount, max_utilization);
  if (!status.ok()) used_ -= amount;
  return status;
}

void ResourceQuota::Release(size_t amount) {
  if (parent_ != nullptr) parent_->Release(amount);
  if (gauge_ != nullptr) gauge_->Decrement(static_cast<double>(amount));
  used_ -= amount;
}

std::string ResourceQuota::DescribeLimit() const {
  if (parent_ == nullptr || limit() == parent_->limit())
    return fmt::format("the server's limit of {} {} ({})", limit(), resource_.unit, resource_.flag);
  return fmt::format("the quota of {} {} for client '{}' (--max-client-fraction of {})", limit(),
                     resource_.unit, client_name_, resource_.flag);
}

}  // namespace anyview
