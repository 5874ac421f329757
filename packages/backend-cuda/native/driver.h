// The CUDA driver, loaded once for the process and shared by all its threads.
#pragma once

#include "cuda-api.h"
#include "library.h"

namespace texelate {

struct Driver {
  TEXELATE_DRIVER_FUNCTIONS(TEXELATE_DECLARE)

  Driver() {
#ifdef _WIN32
    const Library library("nvcuda.dll");
#else
    const Library library("libcuda.so.1");
#endif
    TEXELATE_DRIVER_FUNCTIONS(TEXELATE_BIND)
  }
};

/** Throws if there is no driver, and tries again on the next call. */
inline const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

struct CudaError : std::runtime_error {
  Status status;
  CudaError(Status status, const std::string& message) : std::runtime_error(message), status(status) {}
};

inline void Check(Status status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const char* text = nullptr;
  driver().cuGetErrorName(status, &name);
  driver().cuGetErrorString(status, &text);
  const std::string cause = name && text ? std::string(text) + " (" + name : "unknown error (" + std::to_string(status);
  throw CudaError(status, cause + " from " + call + ")");
}

/** Calls the driver, and throws on failure. Clean-up calls it directly, as there is nothing to do about an error. */
#define CUDA(name, ...) Check(driver().name(__VA_ARGS__), #name)

/** The answer of cuEventQuery or cuStreamQuery. */
inline bool IsReady(Status status) {
  if (status != CUDA_ERROR_NOT_READY) Check(status, "queued work");
  return status == CUDA_SUCCESS;
}

/** Makes a context current for a scope, and leaves the thread as other libraries had it. */
class Current {
 public:
  // If this fails, the calls in the scope report it.
  explicit Current(Handle context) : pushed_(driver().cuCtxPushCurrent_v2(context) == CUDA_SUCCESS) {}
  Current(const Current&) = delete;
  ~Current() {
    Handle popped;
    if (pushed_) driver().cuCtxPopCurrent_v2(&popped);
  }

 private:
  bool pushed_;
};

}  // namespace texelate
