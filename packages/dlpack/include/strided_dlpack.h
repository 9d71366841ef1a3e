/*
 * Makes and takes DLPack capsules in a Node-API addon, without linking to Strided.
 * C99 and C++; it needs only node_api.h, at Node-API version 8 or later.
 *
 * SPDX-License-Identifier: Apache-2.0
 */
#ifndef STRIDED_DLPACK_H_
#define STRIDED_DLPACK_H_

#include <node_api.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if NAPI_VERSION < 8
#error "strided_dlpack.h needs type tags; define NAPI_VERSION as 8 or later"
#endif

#if !defined(DLPACK_DLPACK_H_) && defined(__has_include)
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Where DLPack's own header is absent, these stand in for it, and take its include guard. */
#ifndef DLPACK_DLPACK_H_
#define DLPACK_DLPACK_H_
#define DLPACK_MAJOR_VERSION 1
#define DLPACK_MINOR_VERSION 3

#define DLPACK_FLAG_BITMASK_READ_ONLY UINT64_C(1)
#define DLPACK_FLAG_BITMASK_IS_COPIED UINT64_C(2)
#define DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED UINT64_C(4)

/* The devices that Strided reads and writes. The last value only fixes the width. */
typedef enum {
  kDLCPU = 1,
  kDLCUDA = 2,
  kDLCUDAHost = 3,
  kDLCUDAManaged = 13,
  kStridedAnyDevice = INT32_MAX
} DLDeviceType;

/* Numbered from 0. */
typedef enum {
  kDLInt, kDLUInt, kDLFloat, kDLOpaqueHandle, kDLBfloat, kDLComplex, kDLBool,
  kDLFloat8_e3m4, kDLFloat8_e4m3, kDLFloat8_e4m3b11fnuz, kDLFloat8_e4m3fn, kDLFloat8_e4m3fnuz,
  kDLFloat8_e5m2, kDLFloat8_e5m2fnuz, kDLFloat8_e8m0fnu,
  kDLFloat6_e2m3fn, kDLFloat6_e3m2fn, kDLFloat4_e2m1fn
} DLDataTypeCode;

typedef struct { uint32_t major, minor; } DLPackVersion;
typedef struct { DLDeviceType device_type; int32_t device_id; } DLDevice;
typedef struct { uint8_t code, bits; uint16_t lanes; } DLDataType;

typedef struct {
  void *data;
  DLDevice device;
  int32_t ndim;
  DLDataType dtype;
  int64_t *shape;
  int64_t *strides;     /* Count elements; NULL means C order. */
  uint64_t byte_offset; /* From `data` to element zero. */
} DLTensor;

typedef struct DLManagedTensor {
  DLTensor dl_tensor;
  void *manager_ctx;
  void (*deleter)(struct DLManagedTensor *);
} DLManagedTensor;

typedef struct DLManagedTensorVersioned {
  DLPackVersion version;
  void *manager_ctx;
  void (*deleter)(struct DLManagedTensorVersioned *);
  uint64_t flags;
  DLTensor dl_tensor;
} DLManagedTensorVersioned;

#elif !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "strided_dlpack.h needs DLPack 1.x; include a newer dlpack.h, or none"
#endif

/*
 * A capsule is an external with this type tag, whose data is a StridedCapsule. Both are frozen.
 * Its maker frees the StridedCapsule in the external's finalizer.
 */
#define STRIDED_CAPSULE_TAG {UINT64_C(0x737472696465642e), UINT64_C(0x646c7061636b2e31)}

typedef struct {
  void *managed;          /* NULL once consumed. */
  uint32_t versioned;     /* 1 for DLManagedTensorVersioned, 0 for DLManagedTensor. */
  uint32_t reserved;      /* 0. */
  int64_t reported_bytes; /* Told to the collector. The consumer, or else the finalizer, withdraws them. */
} StridedCapsule;

/* A tensor taken from a capsule. It holds the memory until strided_tensor_release(). */
typedef struct {
  DLTensor dl;    /* Its shape and strides point into the producer's memory. */
  uint64_t flags; /* DLPACK_FLAG_BITMASK_*; 0 for the legacy struct. */
  void *managed;  /* The struct itself, to hand to a library that takes over its deleter. */
  bool versioned;
} StridedTensor;

/* An experimental addon's finalizers run inside the collector, and get a restricted environment. */
#ifdef NODE_API_EXPERIMENTAL_HAS_POST_FINALIZER
typedef node_api_nogc_env strided_internal_env;
#else
typedef napi_env strided_internal_env;
#endif

static inline void strided_internal_delete(void *managed, bool versioned) {
  if (managed == NULL) return;
  if (versioned) {
    DLManagedTensorVersioned *tensor = (DLManagedTensorVersioned *)managed;
    if (tensor->deleter != NULL) tensor->deleter(tensor);
  } else {
    DLManagedTensor *tensor = (DLManagedTensor *)managed;
    if (tensor->deleter != NULL) tensor->deleter(tensor);
  }
}

static inline void *strided_internal_consume(strided_internal_env env, StridedCapsule *capsule) {
  void *managed = capsule->managed;
  int64_t total;
  capsule->managed = NULL;
  if (capsule->reported_bytes != 0) napi_adjust_external_memory(env, -capsule->reported_bytes, &total);
  capsule->reported_bytes = 0;
  return managed;
}

static inline void strided_internal_finalize(strided_internal_env env, void *data, void *hint) {
  StridedCapsule *capsule = (StridedCapsule *)data;
  (void)hint;
  strided_internal_delete(strided_internal_consume(env, capsule), capsule->versioned != 0);
  free(capsule);
}

/* An exception that is already pending is left in place. */
static inline bool strided_internal_fail(napi_env env, const char *code, const char *message) {
  napi_throw_error(env, code, message);
  return false;
}

static inline napi_value strided_internal_wrap(napi_env env, void *managed, bool versioned, size_t size) {
  const napi_type_tag tag = STRIDED_CAPSULE_TAG;
  StridedCapsule *capsule;
  napi_value value;
  int64_t total;
  if (managed == NULL) {
    strided_internal_fail(env, "ERR_ARGUMENT", "a DLPack capsule needs a managed tensor, got NULL");
    return NULL;
  }
  capsule = (StridedCapsule *)calloc(1, sizeof *capsule);
  /* The capsule stays empty until nothing can fail, so that its finalizer never deletes twice. */
  if (capsule != NULL && napi_create_external(env, capsule, strided_internal_finalize, NULL, &value) != napi_ok) {
    free(capsule);
    capsule = NULL;
  }
  if (capsule == NULL || napi_type_tag_object(env, value, &tag) != napi_ok) {
    strided_internal_delete(managed, versioned);
    strided_internal_fail(env, "ERR_OUT_OF_MEMORY", "cannot create a DLPack capsule");
    return NULL;
  }
  capsule->managed = managed;
  capsule->versioned = versioned;
  /* The structs weigh something too, so that many small capsules also prompt a collection. */
  capsule->reported_bytes = (int64_t)size + 1024;
  napi_adjust_external_memory(env, capsule->reported_bytes, &total);
  return value;
}

static inline StridedCapsule *strided_internal_payload(napi_env env, napi_value value) {
  const napi_type_tag tag = STRIDED_CAPSULE_TAG;
  void *data = NULL;
  bool tagged = false;
  if (napi_get_value_external(env, value, &data) == napi_ok) napi_check_object_type_tag(env, value, &tag, &tagged);
  return tagged ? (StridedCapsule *)data : NULL;
}

/*
 * Returns a capsule that owns `managed`, whose deleter will run once, on any thread. `size` is
 * roughly the bytes that the deleter frees, which lets the collector weigh a dropped capsule.
 * On failure it calls the deleter, throws into JavaScript and returns NULL.
 */
static inline napi_value strided_capsule_new(napi_env env, DLManagedTensorVersioned *managed, size_t size) {
  return strided_internal_wrap(env, managed, true, size);
}

/* The same for the legacy struct. */
static inline napi_value strided_capsule_new_legacy(napi_env env, DLManagedTensor *managed, size_t size) {
  return strided_internal_wrap(env, managed, false, size);
}

/* Whether `value` is a capsule, consumed or not. */
static inline bool strided_is_capsule(napi_env env, napi_value value) {
  return strided_internal_payload(env, value) != NULL;
}

/* Lets go of the memory, on any thread. It does nothing after a failed take, or a second time. */
static inline void strided_tensor_release(StridedTensor *tensor) {
  void *managed = tensor->managed;
  tensor->managed = NULL;
  strided_internal_delete(managed, tensor->versioned);
}

/*
 * Consumes a capsule of either struct. The caller then checks the device, the dtype and, before
 * writing, the read-only flag. On failure it throws into JavaScript and returns false.
 */
static inline bool strided_capsule_take(napi_env env, napi_value value, StridedTensor *tensor) {
  StridedCapsule *capsule = strided_internal_payload(env, value);
  DLManagedTensorVersioned *managed;
  memset(tensor, 0, sizeof *tensor);
  if (capsule == NULL) {
    return strided_internal_fail(env, "ERR_PROTOCOL", "expected a DLPack capsule; make one with toCapsule()");
  }
  tensor->versioned = capsule->versioned != 0;
  tensor->managed = strided_internal_consume(env, capsule);
  if (tensor->managed == NULL) {
    return strided_internal_fail(env, "ERR_PROTOCOL", "this DLPack capsule has been consumed; ask its producer for another");
  }
  if (!tensor->versioned) {
    tensor->dl = ((DLManagedTensor *)tensor->managed)->dl_tensor;
    return true;
  }
  managed = (DLManagedTensorVersioned *)tensor->managed;
  if (managed->version.major != 1) {
    strided_tensor_release(tensor);
    return strided_internal_fail(env, "ERR_PROTOCOL", "this DLPack major version is not supported; ask the producer for 1");
  }
  tensor->dl = managed->dl_tensor;
  tensor->flags = managed->flags;
  return true;
}

/* The address of element zero. */
static inline void *strided_tensor_data(const StridedTensor *tensor) {
  return (void *)((uintptr_t)tensor->dl.data + (uintptr_t)tensor->dl.byte_offset);
}

/* The stride of an axis, in elements, also where the producer gave none. It may be 0 or negative. */
static inline int64_t strided_tensor_stride(const StridedTensor *tensor, int32_t axis) {
  int64_t stride = 1;
  if (tensor->dl.strides != NULL) return tensor->dl.strides[axis];
  while (++axis < tensor->dl.ndim) stride *= tensor->dl.shape[axis];
  return stride;
}

#ifdef __cplusplus
}
#endif

#endif
