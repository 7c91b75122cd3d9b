// The readers bring in the C library's files and streams, but are never given any. With these, the
// module still imports nothing but its host's functions.

#ifdef __wasm__

#include <wasi/api.h>

#define TARSUS_REFUSE(call, ...)                                             \
  extern "C" int32_t __imported_wasi_snapshot_preview1_##call(__VA_ARGS__) { \
    return __WASI_ERRNO_BADF;                                                \
  }

TARSUS_REFUSE(fd_close, int32_t)
TARSUS_REFUSE(fd_fdstat_get, int32_t, int32_t)
TARSUS_REFUSE(fd_fdstat_set_flags, int32_t, int32_t)
TARSUS_REFUSE(fd_prestat_dir_name, int32_t, int32_t, int32_t)
TARSUS_REFUSE(fd_prestat_get, int32_t, int32_t)
TARSUS_REFUSE(fd_read, int32_t, int32_t, int32_t, int32_t)
TARSUS_REFUSE(fd_seek, int32_t, int64_t, int32_t, int32_t)
TARSUS_REFUSE(fd_write, int32_t, int32_t, int32_t, int32_t)
TARSUS_REFUSE(path_filestat_get, int32_t, int32_t, int32_t, int32_t, int32_t)
TARSUS_REFUSE(path_open, int32_t, int32_t, int32_t, int32_t, int32_t, int64_t, int64_t, int32_t,
              int32_t)

extern "C" void __imported_wasi_snapshot_preview1_proc_exit(int32_t) { __builtin_trap(); }

#endif
