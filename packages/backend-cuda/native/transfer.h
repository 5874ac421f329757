// Moves pageable host memory to or from the device: several threads, each through two pinned chunks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "driver.h"

namespace texelate {

/** One transfer at a time. The context must be current for every call, the destructor included. */
class Transfer {
 public:
  explicit Transfer(Handle context) : context_(context) { CUDA(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING); }
  Transfer(const Transfer&) = delete;

  ~Transfer() {
    driver().cuStreamSynchronize(stream_);
    for (const Slot& slot : slots_) {
      if (slot.pinned) driver().cuMemFreeHost(slot.pinned);
      if (slot.copied) driver().cuEventDestroy_v2(slot.copied);
    }
    driver().cuStreamDestroy_v2(stream_);
  }

  /** Its own, so that a transfer never waits for kernels. */
  Handle stream() const { return stream_; }

  /** Returns once `from` has been read. The last chunks may still be queued on `stream()`. */
  void Upload(Address to, const uint8_t* from, size_t bytes) {
    InLanes(bytes, [&](Slot* pair, size_t begin, size_t end) {
      for (size_t at = begin, turn = 0; at < end; at += kChunk, turn ^= 1) {
        const size_t size = std::min(kChunk, end - at);
        CUDA(cuEventSynchronize, pair[turn].copied);
        std::memcpy(pair[turn].pinned, from + at, size);
        CUDA(cuMemcpyHtoDAsync_v2, to + at, pair[turn].pinned, size, stream_);
        CUDA(cuEventRecord, pair[turn].copied, stream_);
      }
    });
  }

  /** Returns once `to` is filled. */
  void Download(uint8_t* to, Address from, size_t bytes) {
    PreferHugePages(to, bytes);
    InLanes(bytes, [&](Slot* pair, size_t begin, size_t end) {
      const auto request = [&](const Slot& slot, size_t at) {
        if (at >= end) return;
        CUDA(cuMemcpyDtoHAsync_v2, slot.pinned, from + at, std::min(kChunk, end - at), stream_);
        CUDA(cuEventRecord, slot.copied, stream_);
      };
      request(pair[0], begin);
      for (size_t at = begin, turn = 0; at < end; at += kChunk, turn ^= 1) {
        request(pair[turn ^ 1], at + kChunk);
        CUDA(cuEventSynchronize, pair[turn].copied);
        std::memcpy(to + at, pair[turn].pinned, std::min(kChunk, end - at));
      }
    });
  }

 private:
  static constexpr size_t kChunk = size_t{1} << 20;
  static constexpr size_t kLanes = 16;
  static constexpr size_t kHugePage = size_t{2} << 20;

  struct Slot {
    void* pinned = nullptr;
    Handle copied = nullptr;
  };

  /** Most of the time of a download into fresh memory goes to page faults. */
  static void PreferHugePages([[maybe_unused]] uint8_t* data, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
    const size_t skip = (kHugePage - reinterpret_cast<uintptr_t>(data) % kHugePage) % kHugePage;
    if (bytes >= skip + kHugePage) madvise(data + skip, (bytes - skip) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
  }

  /** Splits the bytes among threads, of which the caller's is one. */
  template <typename Work>
  void InLanes(size_t bytes, const Work& work) {
    static const size_t cores = std::max(1u, std::thread::hardware_concurrency());
    const size_t chunks = (bytes + kChunk - 1) / kChunk;
    const size_t lanes = std::clamp<size_t>(chunks / 2, 1, std::min(kLanes, cores));
    for (size_t i = 0; i < 2 * lanes; i++) {
      if (!slots_[i].pinned) CUDA(cuMemHostAlloc, &slots_[i].pinned, kChunk, 0);
      if (!slots_[i].copied) CUDA(cuEventCreate, &slots_[i].copied, CU_EVENT_DISABLE_TIMING);
    }
    const auto run = [&](size_t lane) {
      const Current current(context_);
      const auto edge = [&](size_t index) { return std::min(bytes, chunks * index / lanes * kChunk); };
      work(&slots_[2 * lane], edge(lane), edge(lane + 1));
    };
    // These futures join their threads even when an error unwinds past them.
    std::vector<std::future<void>> others;
    for (size_t lane = 1; lane < lanes; lane++) others.push_back(std::async(std::launch::async, run, lane));
    run(0);
    for (auto& other : others) other.get();
  }

  Handle context_;
  Handle stream_ = nullptr;
  Slot slots_[2 * kLanes];
};

}  // namespace texelate
