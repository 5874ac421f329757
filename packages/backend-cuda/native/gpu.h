// One stream on a card's primary context, with its memory pool and all that it owns.
#pragma once

#include <chrono>
#include <optional>

#include "resources.h"
#include "transfer.h"

namespace texelate {

/** Except to construct and destroy it, callers make `context` current. */
class Gpu {
 public:
  Handle context = nullptr;
  Handle stream = nullptr;
  Resources resources;
  std::optional<Transfer> uploads;
  std::optional<Transfer> downloads;

  explicit Gpu(int ordinal) {
    CUDA(cuDeviceGet, &device_, ordinal);
    CUDA(cuDevicePrimaryCtxRetain, &context, device_);
    try {
      const Current current(context);
      CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
      uploads.emplace(context);
      downloads.emplace(context);
      uploaded_ = NewEvent(CU_EVENT_DISABLE_TIMING);
      CreatePool();
    } catch (...) {
      Close();
      throw;
    }
  }
  Gpu(const Gpu&) = delete;
  ~Gpu() { Close(); }

  Handle NewEvent(unsigned flags) {
    Handle event;
    CUDA(cuEventCreate, &event, flags);
    resources.Adopt(Kind::Event, AsAddress(event));
    return event;
  }

  /** Runs an allocation. If memory is short, it waits for the queue, frees what was retired and tries again. */
  template <typename Allocation>
  Status Reclaiming(const Allocation& allocate) {
    const Status status = allocate();
    if (status != CUDA_ERROR_OUT_OF_MEMORY) return status;
    const uint64_t retired = resources.RetiredCount();
    CUDA(cuStreamSynchronize, stream);
    Collect(retired, 0);
    return allocate();
  }

  /** The memory is for work that is queued on `user` from now on. */
  Address Allocate(size_t bytes, Handle user) {
    Address address;
    const Status status = Reclaiming([&] {
      return pool_ ? driver().cuMemAllocFromPoolAsync(&address, bytes, pool_, user)
                   : driver().cuMemAlloc_v2(&address, bytes);
    });
    Check(status, "an allocation");
    return resources.Adopt(Kind::Memory, address);
  }

  /** Pooled memory is freed in stream order, so that the next allocation can have it. */
  void Release(Kind kind, Address value) {
    if (kind != Kind::Memory || !pool_) return resources.Retire(kind, value);
    if (resources.Disown(kind, value)) driver().cuMemFreeAsync(value, stream);
  }

  /** Destroys retired resources, and gives back all but `spare` bytes of the pool's unused memory. */
  void Collect(uint64_t retired, size_t spare) {
    resources.Collect(retired);
    if (!pool_) return;
    uint64_t used;
    CUDA(cuMemPoolGetAttribute, pool_, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used);
    CUDA(cuMemPoolTrimTo, pool_, used + spare);
  }

  /** Starts at once, whatever is queued. Work that is queued later waits for it. */
  void Upload(Address to, const uint8_t* from, size_t bytes) {
    uploads->Upload(to, from, bytes);
    CUDA(cuEventRecord, uploaded_, uploads->stream());
    CUDA(cuStreamWaitEvent, stream, uploaded_, 0);
  }

  /** Gives up after a few milliseconds, so that a long kernel holds up neither the thread pool nor an exit. */
  static bool WaitBriefly(Handle event) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    while (!IsReady(driver().cuEventQuery(event))) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > 20ms) return false;
      if (waited > 500us) std::this_thread::sleep_for(100us);
    }
    // The pool counts memory as free only once the host has synchronised past its release.
    CUDA(cuEventSynchronize, event);
    return true;
  }

 private:
  /** Some virtual and Windows data-centre drivers have no pools. */
  void CreatePool() {
    int supported;
    CUDA(cuDeviceGetAttribute, &supported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device_);
    if (!supported) return;
    CUmemPoolProps_v1 properties = {};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device_};
    CUDA(cuMemPoolCreate, &pool_, &properties);
    // `Collect` does the trimming.
    uint64_t threshold = UINT64_MAX;
    CUDA(cuMemPoolSetAttribute, pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
    // Otherwise an upload could be given memory that makes it wait for kernels.
    int allowed = 0;
    CUDA(cuMemPoolSetAttribute, pool_, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &allowed);
  }

  void Close() {
    {
      const Current current(context);
      if (stream) driver().cuStreamSynchronize(stream);
      uploads.reset();
      downloads.reset();
      resources.DestroyAll();
      if (pool_) driver().cuMemPoolDestroy(pool_);
      if (stream) driver().cuStreamDestroy_v2(stream);
    }
    driver().cuDevicePrimaryCtxRelease_v2(device_);
  }

  int device_ = 0;
  Handle pool_ = nullptr;
  Handle uploaded_ = nullptr;
};

}  // namespace texelate
