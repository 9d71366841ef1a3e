/* An independent DLPack producer and consumer, which counts deleter calls. c-addon.mjs documents it. */
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <stddef.h>
#include <strided_dlpack.h>

/* Two pages, of which the second faults when it is read. */
#ifdef _WIN32
#include <windows.h>
static size_t page_size(void) { return 4096; }
static char *map_pages(void) {
  return VirtualAlloc(VirtualAlloc(NULL, 2 * page_size(), MEM_RESERVE, PAGE_NOACCESS), page_size(), MEM_COMMIT,
                      PAGE_READWRITE);
}
static void unmap_pages(void *pages) { VirtualFree(pages, 0, MEM_RELEASE); }
#else
#include <sys/mman.h>
#include <unistd.h>
static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static char *map_pages(void) {
  char *pages = mmap(NULL, 2 * page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page_size(), page_size(), PROT_NONE);
  return pages;
}
static void unmap_pages(void *pages) { munmap(pages, 2 * page_size()); }
#endif

#define FUNCTION(name) static napi_value name(napi_env env, napi_callback_info info)

static int64_t made, deleted;

static napi_value argument(napi_env env, napi_callback_info info, size_t index) {
  size_t count = 4;
  napi_value values[4];
  napi_get_cb_info(env, info, &count, values, NULL, NULL);
  return values[index];
}

/* A number, a bigint or a boolean. */
static int64_t integer(napi_env env, napi_value value) {
  int64_t result = 0;
  bool flag = false;
  if (napi_get_value_int64(env, value, &result) == napi_ok) return result;
  if (napi_get_value_bigint_int64(env, value, &result, &flag) == napi_ok) return result;
  return napi_get_value_bool(env, value, &flag) == napi_ok && flag;
}

static napi_value number(napi_env env, int64_t value) {
  napi_value result;
  napi_create_int64(env, value, &result);
  return result;
}

static napi_value address(napi_env env, const void *pointer) {
  napi_value result;
  napi_create_bigint_uint64(env, (uintptr_t)pointer, &result);
  return result;
}

static void *pointer_argument(napi_env env, napi_callback_info info, size_t index) {
  return (void *)(uintptr_t)integer(env, argument(env, info, index));
}

/* A copy of an array of integers; NULL for anything else. */
static int64_t *integers(napi_env env, napi_value array) {
  uint32_t length;
  if (napi_get_array_length(env, array, &length) != napi_ok) return NULL;
  int64_t *values = malloc(length * sizeof *values + 1);
  for (uint32_t i = 0; i < length; i++) {
    napi_value value;
    napi_get_element(env, array, i, &value);
    values[i] = integer(env, value);
  }
  return values;
}

static napi_value numbers(napi_env env, const int64_t *values, int32_t count) {
  napi_value array;
  if (values == NULL) return napi_get_null(env, &array), array;
  napi_create_array(env, &array);
  for (int32_t i = 0; i < count; i++) napi_set_element(env, array, i, number(env, values[i]));
  return array;
}

/* Producing */

static void delete_parts(DLTensor *tensor, void *block) {
  free(tensor->shape);
  free(tensor->strides);
  free(block);
  __atomic_add_fetch(&deleted, 1, __ATOMIC_SEQ_CST);
}

static void delete_legacy(DLManagedTensor *managed) {
  delete_parts(&managed->dl_tensor, managed->manager_ctx);
  free(managed);
}

static void delete_versioned(DLManagedTensorVersioned *managed) {
  delete_parts(&managed->dl_tensor, managed->manager_ctx);
  free(managed);
}

FUNCTION(produce) {
  enum { BLOCK, SIZE, DATA, BYTE_OFFSET, NDIM, MINOR, FLAGS, LEGACY, NO_DELETER, CODE, BITS, LANES, TYPE, ID, COUNT };
  int64_t spec[COUNT], *given = integers(env, argument(env, info, 0));
  memcpy(spec, given, sizeof spec);
  free(given);
  void *block = (void *)(uintptr_t)spec[BLOCK];
  DLTensor tensor = {
      .data = (void *)(uintptr_t)spec[DATA],
      .device = {(DLDeviceType)spec[TYPE], (int32_t)spec[ID]},
      .ndim = (int32_t)spec[NDIM],
      .dtype = {(uint8_t)spec[CODE], (uint8_t)spec[BITS], (uint16_t)spec[LANES]},
      .shape = integers(env, argument(env, info, 1)),
      .strides = integers(env, argument(env, info, 2)),
      .byte_offset = (uint64_t)spec[BYTE_OFFSET],
  };
  bool counted = !spec[NO_DELETER];
  __atomic_add_fetch(&made, counted, __ATOMIC_SEQ_CST);
  if (spec[LEGACY]) {
    DLManagedTensor *managed = malloc(sizeof *managed);
    *managed = (DLManagedTensor){tensor, block, counted ? delete_legacy : NULL};
    return strided_capsule_new_legacy(env, managed, (size_t)spec[SIZE]);
  }
  DLManagedTensorVersioned *managed = malloc(sizeof *managed);
  DLPackVersion version = {1, (uint32_t)spec[MINOR]};
  *managed = (DLManagedTensorVersioned){version, block, counted ? delete_versioned : NULL, (uint64_t)spec[FLAGS], tensor};
  return strided_capsule_new(env, managed, (size_t)spec[SIZE]);
}

static void delete_future(DLManagedTensorVersioned *managed) {
  unmap_pages(managed->manager_ctx);
  __atomic_add_fetch(&deleted, 1, __ATOMIC_SEQ_CST);
}

/* Everything after the deleter lies on a page that faults when it is read. */
FUNCTION(produceVersion2) {
  char *pages = map_pages();
  DLManagedTensorVersioned *managed = (void *)(pages + page_size() - offsetof(DLManagedTensorVersioned, flags));
  managed->version = (DLPackVersion){2, 0};
  managed->manager_ctx = pages;
  managed->deleter = delete_future;
  __atomic_add_fetch(&made, 1, __ATOMIC_SEQ_CST);
  (void)info;
  return strided_capsule_new(env, managed, 0);
}

FUNCTION(counts) {
  int64_t values[] = {__atomic_load_n(&made, __ATOMIC_SEQ_CST), __atomic_load_n(&deleted, __ATOMIC_SEQ_CST)};
  (void)info;
  return numbers(env, values, 2);
}

FUNCTION(otherExternal) {
  const napi_type_tag tag = {1, 2};
  napi_value value;
  napi_create_external(env, &made, NULL, NULL, &value);
  if (integer(env, argument(env, info, 0))) napi_type_tag_object(env, value, &tag);
  return value;
}

/* Consuming */

FUNCTION(take) {
  StridedTensor *tensor = malloc(sizeof *tensor);
  if (strided_capsule_take(env, argument(env, info, 0), tensor)) return address(env, tensor);
  free(tensor);
  return NULL;
}

FUNCTION(isCapsule) {
  napi_value result;
  napi_get_boolean(env, strided_is_capsule(env, argument(env, info, 0)), &result);
  return result;
}

FUNCTION(describe) {
  StridedTensor *tensor = pointer_argument(env, info, 0);
  DLTensor *dl = &tensor->dl;
  DLPackVersion none = {0, 0};
  DLPackVersion version = tensor->versioned ? ((DLManagedTensorVersioned *)tensor->managed)->version : none;
  napi_value result;
  napi_create_object(env, &result);
#define SET(name, value) napi_set_named_property(env, result, name, value)
  SET("version", numbers(env, tensor->versioned ? (int64_t[]){version.major, version.minor} : NULL, 2));
  SET("flags", number(env, (int64_t)tensor->flags));
  SET("data", address(env, dl->data));
  SET("byteOffset", number(env, (int64_t)dl->byte_offset));
  SET("device", numbers(env, (int64_t[]){dl->device.device_type, dl->device.device_id}, 2));
  SET("dtype", numbers(env, (int64_t[]){dl->dtype.code, dl->dtype.bits, dl->dtype.lanes}, 3));
  SET("shape", numbers(env, dl->shape, dl->ndim));
  SET("strides", numbers(env, dl->strides, dl->ndim));
  return result;
}

static void *let_go(void *tensor) {
  strided_tensor_release(tensor);
  free(tensor);
  return NULL;
}

FUNCTION(release) { return let_go(pointer_argument(env, info, 0)); }

FUNCTION(releaseWhileThrowing) {
  napi_throw_error(env, NULL, "thrown by the addon");
  return let_go(pointer_argument(env, info, 0));
}

static void *let_go_of_each(void *list) {
  for (int64_t *tensor = list; *tensor != 0; tensor++) let_go((void *)(uintptr_t)*tensor);
  free(list);
  return NULL;
}

FUNCTION(startReleasing) {
  pthread_t thread;
  pthread_create(&thread, NULL, let_go_of_each, integers(env, argument(env, info, 0)));
  return address(env, (void *)thread);
}

static void *left_for_exit;

static void let_go_at_exit(void) { let_go_of_each(left_for_exit); }

FUNCTION(leaveForExit) {
  left_for_exit = integers(env, argument(env, info, 0));
  atexit(let_go_at_exit);
  return NULL;
}

FUNCTION(join) {
  pthread_join((pthread_t)pointer_argument(env, info, 0), NULL);
  return NULL;
}

static void finalize_holder(strided_internal_env env, void *tensor, void *hint) {
  (void)env, (void)hint;
  let_go(tensor);
}

FUNCTION(releaseWhenCollected) {
  napi_value holder;
  napi_create_external(env, pointer_argument(env, info, 0), finalize_holder, NULL, &holder);
  return holder;
}

/* Raw memory */

FUNCTION(allocate) {
  size_t size = (size_t)integer(env, argument(env, info, 0));
  return address(env, memset(malloc(size + 1), (int)integer(env, argument(env, info, 1)), size));
}

FUNCTION(deallocate) { return free(pointer_argument(env, info, 0)), NULL; }

FUNCTION(move) {
  void *bytes, *raw = pointer_argument(env, info, 0);
  size_t size;
  napi_get_typedarray_info(env, argument(env, info, 1), NULL, &size, &bytes, NULL, NULL);
  bool writes = integer(env, argument(env, info, 2));
  if (size != 0) memcpy(writes ? raw : bytes, writes ? bytes : raw, size);
  return NULL;
}

static void free_bytes(strided_internal_env env, void *bytes, void *hint) {
  (void)env, (void)hint;
  free(bytes);
}

FUNCTION(externalBuffer) {
  size_t size = (size_t)integer(env, argument(env, info, 0));
  napi_value buffer;
  napi_create_external_buffer(env, size, calloc(size, 1), free_bytes, NULL, &buffer);
  return buffer;
}

/* Answers as Electron's napi_create_external_arraybuffer does. */
__attribute__((visibility("default"))) napi_status deny_create_external_arraybuffer(void) {
  return napi_no_external_buffers_allowed;
}

NAPI_MODULE_INIT() {
#define EXPORT(name) {.utf8name = #name, .method = name, .attributes = napi_enumerable}
  const napi_property_descriptor functions[] = {
      EXPORT(produce), EXPORT(produceVersion2), EXPORT(counts), EXPORT(otherExternal),
      EXPORT(take), EXPORT(isCapsule), EXPORT(describe), EXPORT(release),
      EXPORT(releaseWhileThrowing), EXPORT(startReleasing), EXPORT(join),
      EXPORT(releaseWhenCollected), EXPORT(allocate), EXPORT(deallocate), EXPORT(move),
      EXPORT(externalBuffer), EXPORT(leaveForExit),
  };
  napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
  return exports;
}
