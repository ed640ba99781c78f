#pragma once

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <utility>

#include "client/credentials.h"
#include "client/internal/failover.h"
#include "client/internal/stream_connection.h"
#include "core/base/status_macros.h"

namespace anyview {

// The connections of one logical stream, for any bidirectional streaming method. New sessions go
// to the newest connection. One that was drained or has failed is replaced on demand, and closed
// when its last session is released. The owner supplies the protocol: what a session is, and what
// it replays. `State` is the owner's data for each connection.
//
// The owner must serialize Acquire, Route::connection().Write and Listener::on_end with one mutex,
// so that a session is assigned to its route before on_end looks for that route's sessions. The
// other methods are thread-safe, and may be called with the owner's mutexes held.
template <typename Request, typename Response, typename State>
class ConnectionPool {
 public:
  using Connection = StreamConnection<Request, Response>;

  // Valid while a session holds it, and until its on_end has returned.
  class Route {
   public:
    Connection& connection() { return *connection_; }
    State& state() { return state_; }

   private:
    friend ConnectionPool;

    State state_{};
    // Written with ConnectionPool::mutex_ held.
    std::unique_ptr<Connection> connection_;
    size_t session_count_ = 1;
    bool accepts_sessions_ = true;
    bool is_finished_ = false;
  };

  // Called on the route's reader thread, without the pool's mutex.
  struct Listener {
    std::function<void(Route&, Response&)> on_reply;
    std::function<void(Route&, const absl::Status&)> on_end;
  };

  // Every call fails with DEADLINE_EXCEEDED at `deadline`.
  ConnectionPool(std::string address, Credentials credentials, absl::Time deadline,
                 typename Connection::StartCall start_call, Listener listener)
      : address_(std::move(address)),
        credentials_(std::move(credentials)),
        deadline_(deadline),
        start_call_(start_call),
        listener_(std::move(listener)) {}
  ConnectionPool(const ConnectionPool&) = delete;
  ConnectionPool& operator=(const ConnectionPool&) = delete;
  ~ConnectionPool() { Close(); }

  // Adds a session to the current route, and connects if there is none. Fails only for unusable
  // credentials; an unreachable server is reported through on_end.
  absl::StatusOr<Route*> Acquire() ABSL_LOCKS_EXCLUDED(mutex_) {
    std::list<Route> finished_routes;  // Their threads are joined after mutex_ is released.
    {
      const absl::MutexLock lock(&mutex_);
      if (!routes_.empty() && routes_.back().accepts_sessions_) {
        ++routes_.back().session_count_;
        return &routes_.back();
      }
      for (auto next = routes_.begin(); next != routes_.end();) {
        if (const auto route = next++; route->is_finished_)
          finished_routes.splice(finished_routes.end(), routes_, route);
      }
    }
    return Connect();
  }

  // Removes a session from `route`.
  void Release(Route& route) ABSL_LOCKS_EXCLUDED(mutex_) {
    const absl::MutexLock lock(&mutex_);
    --route.session_count_;
    CloseIfUnused(route);
  }

  // Gives `route` no further sessions, and half-closes it after its last.
  void Drain(Route& route) ABSL_LOCKS_EXCLUDED(mutex_) {
    const absl::MutexLock lock(&mutex_);
    route.accepts_sessions_ = false;
    CloseIfUnused(route);
  }

  // Call it when a request is acknowledged for the first time.
  void ResetBackoff() ABSL_LOCKS_EXCLUDED(mutex_) {
    const absl::MutexLock lock(&mutex_);
    backoff_.Reset();
  }

  // Sleeps before a reconnection, but not past the deadline.
  void WaitForBackoff() ABSL_LOCKS_EXCLUDED(mutex_) {
    absl::ReleasableMutexLock lock(&mutex_);
    const absl::Duration delay = backoff_.GetNextDelay();
    lock.Release();
    absl::SleepFor(std::min(delay, deadline_ - absl::Now()));
  }

  // Cancels every call and joins the reader threads. Call it with no mutex held, when no session
  // remains. The pool can be used again afterwards.
  void Close() ABSL_LOCKS_EXCLUDED(mutex_) {
    std::list<Route> routes;
    {
      const absl::MutexLock lock(&mutex_);
      routes.swap(routes_);
    }
    // A reader thread may be replaying on another route, so none is destroyed until all have ended.
    for (Route& route : routes) route.connection().Cancel();
    for (Route& route : routes) route.connection().Join();
  }

  absl::Time deadline() const { return deadline_; }

 private:
  // Connecting can take seconds, so it holds no lock that other routes' replies need.
  absl::StatusOr<Route*> Connect() ABSL_LOCKS_EXCLUDED(mutex_) {
    ASSIGN_OR_RETURN(Channel channel, Channel::Open(address_, credentials_));
    std::list<Route> pending(1);
    Route& route = pending.front();
    auto connection = std::make_unique<Connection>(
        std::move(channel), start_call_, deadline_,
        typename Connection::Listener{
            [this, &route](Response& reply) { listener_.on_reply(route, reply); },
            [this, &route](const absl::Status& status) { HandleEnd(route, status); }});
    const absl::MutexLock lock(&mutex_);
    route.connection_ = std::move(connection);
    routes_.splice(routes_.end(), pending);
    return &route;
  }

  void HandleEnd(Route& route, const absl::Status& status) ABSL_LOCKS_EXCLUDED(mutex_) {
    Drain(route);
    listener_.on_end(route, status);
    const absl::MutexLock lock(&mutex_);
    route.is_finished_ = true;
  }

  void CloseIfUnused(Route& route) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!route.accepts_sessions_ && route.session_count_ == 0) route.connection().CloseWrites();
  }

  const std::string address_;
  const Credentials credentials_;
  const absl::Time deadline_;
  const typename Connection::StartCall start_call_;
  const Listener listener_;

  absl::Mutex mutex_;
  std::list<Route> routes_ ABSL_GUARDED_BY(mutex_);  // Only the last may accept sessions.
  Backoff backoff_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace anyview
