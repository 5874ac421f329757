// Everything that a device has created, so that none of it outlives a terminated worker thread.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <set>
#include <utility>

#include "driver.h"

namespace texelate {

/** Each kind may refer to later ones, so this is an order of destruction. `Kind` in addon.ts mirrors it. */
enum class Kind { Graph, Module, Texture, Surface, Array, MipmappedArray, Memory, Event };

inline Handle AsHandle(Address value) { return reinterpret_cast<Handle>(value); }
inline Address AsAddress(Handle value) { return reinterpret_cast<Address>(value); }

/** Safe for any thread on which the context is current. */
class Resources {
 public:
  Address Adopt(Kind kind, Address value) {
    const std::lock_guard lock(lists_);
    live_.emplace(kind, value);
    return value;
  }

  /** For what the caller destroys itself. Says whether it was live. */
  bool Disown(Kind kind, Address value) {
    const std::lock_guard lock(lists_);
    return live_.erase({kind, value}) > 0;
  }

  /** Marks a resource that queued work may still use. */
  void Retire(Kind kind, Address value) {
    const std::lock_guard lock(lists_);
    if (live_.erase({kind, value})) retired_.emplace_back(kind, value);
  }

  /** How many have ever been retired. */
  uint64_t RetiredCount() {
    const std::lock_guard lock(lists_);
    return destroyed_ + retired_.size();
  }

  /** Destroys the first `count` that were ever retired. The driver may wait for the GPU meanwhile. */
  void Collect(uint64_t count) {
    const std::lock_guard collecting(collecting_);
    for (std::unique_lock lock(lists_); destroyed_ < count && !retired_.empty(); lock.lock()) {
      const Entry entry = retired_.front();
      retired_.pop_front();
      destroyed_++;
      lock.unlock();
      Destroy(entry);
    }
  }

  /** No other thread may be at work, nor the GPU. */
  void DestroyAll() {
    live_.insert(retired_.begin(), retired_.end());
    for (const Entry& entry : live_) Destroy(entry);
    live_.clear();
    retired_.clear();
  }

 private:
  using Entry = std::pair<Kind, Address>;

  static Status Destroy(const Entry& entry) {
    const auto [kind, value] = entry;
    switch (kind) {
      case Kind::Graph: return driver().cuGraphExecDestroy(AsHandle(value));
      case Kind::Module: return driver().cuModuleUnload(AsHandle(value));
      case Kind::Texture: return driver().cuTexObjectDestroy(value);
      case Kind::Surface: return driver().cuSurfObjectDestroy(value);
      case Kind::Array: return driver().cuArrayDestroy(AsHandle(value));
      case Kind::MipmappedArray: return driver().cuMipmappedArrayDestroy(AsHandle(value));
      case Kind::Memory: return driver().cuMemFree_v2(value);
      case Kind::Event: return driver().cuEventDestroy_v2(AsHandle(value));
    }
    return CUDA_SUCCESS;
  }

  std::mutex lists_;
  std::mutex collecting_;
  std::set<Entry> live_;
  std::deque<Entry> retired_;
  uint64_t destroyed_ = 0;
};

}  // namespace texelate
