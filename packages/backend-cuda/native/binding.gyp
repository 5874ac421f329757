{
  "targets": [
    {
      "target_name": "texelate_cuda",
      "sources": ["addon.cc"],
      "include_dirs": ["<(napi_include)"],
      # The last of these keeps a worker thread that is terminated during a call from aborting the process.
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
      "cflags!": ["-O3"],
      "cflags": ["-O1", "-fvisibility=hidden"],
      "cflags_cc!": ["-fno-exceptions", "-fno-rtti"],
      "conditions": [["OS=='linux'", {"libraries": ["-ldl"], "ldflags": ["-s"]}]],
      "defines!": ["_HAS_EXCEPTIONS=0"],
      "msvs_settings": {"VCCLCompilerTool": {"ExceptionHandling": 1, "RuntimeTypeInfo": "true"}},
    }
  ]
}
