// Lets tests call the driver as an outside library would. `open(path)` loads it, and
// `call(name, ...arguments)` calls a function whose arguments are bigints or typed arrays.
#include <dlfcn.h>
#include <node_api.h>
#include <stdint.h>

enum { MOST_ARGUMENTS = 6 };

static void* library;

static napi_value open_library(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value path;
  char text[4096] = "";
  napi_get_cb_info(env, info, &count, &path, NULL, NULL);
  napi_get_value_string_utf8(env, path, text, sizeof text, NULL);
  if (!(library = dlopen(text, RTLD_NOW))) napi_throw_error(env, NULL, dlerror());
  return NULL;
}

static napi_value call(napi_env env, napi_callback_info info) {
  size_t count = 1 + MOST_ARGUMENTS;
  napi_value values[1 + MOST_ARGUMENTS], result;
  char name[128] = "";
  napi_get_cb_info(env, info, &count, values, NULL, NULL);
  napi_get_value_string_utf8(env, values[0], name, sizeof name, NULL);
  int (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t) =
      dlsym(library, name);
  if (!function) {
    napi_throw_error(env, NULL, dlerror());
    return NULL;
  }
  uint64_t words[MOST_ARGUMENTS] = {0};
  for (size_t index = 1; index < count && index <= MOST_ARGUMENTS; ++index) {
    bool lossless;
    void* data = NULL;
    if (napi_get_value_bigint_uint64(env, values[index], &words[index - 1], &lossless) != napi_ok) {
      napi_get_typedarray_info(env, values[index], NULL, NULL, &data, NULL, NULL);
      words[index - 1] = (uintptr_t)data;
    }
  }
  napi_create_int32(env, function(words[0], words[1], words[2], words[3], words[4], words[5]),
                    &result);
  return result;
}

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {
      {.utf8name = "open", .method = open_library},
      {.utf8name = "call", .method = call},
  };
  napi_define_properties(env, exports, 2, functions);
  return exports;
}
