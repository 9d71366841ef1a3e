/* An addon that makes and consumes tensors. It does not link to Strided. */
#include <strided_dlpack.h>

/* One block holds the struct, the axes and the elements, so the deleter is one free(). */
typedef struct {
  DLManagedTensorVersioned managed;
  int64_t shape[2], strides[2];
  float elements[];
} Matrix;

/* This may run on any thread, so it must not call Node-API. */
static void delete_matrix(DLManagedTensorVersioned *managed) { free(managed); }

static napi_value fail(napi_env env, const char *message) {
  napi_throw_error(env, NULL, message);
  return NULL;
}

/* ramp(rows, columns): a capsule of a float32 matrix that counts up from 0. */
static napi_value ramp(napi_env env, napi_callback_info info) {
  size_t count = 2;
  napi_value args[2];
  int64_t rows = -1, columns = -1;
  napi_get_cb_info(env, info, &count, args, NULL, NULL);
  napi_get_value_int64(env, args[0], &rows);
  napi_get_value_int64(env, args[1], &columns);
  if (rows < 0 || columns < 0 || rows > 65536 || columns > 65536) {
    return fail(env, "ramp() takes two extents from 0 to 65536");
  }

  size_t size = sizeof(Matrix) + (size_t)(rows * columns) * sizeof(float);
  Matrix *matrix = malloc(size);
  if (matrix == NULL) return fail(env, "ramp() is out of memory");
  for (int64_t i = 0; i < rows * columns; i++) matrix->elements[i] = (float)i;
  matrix->shape[0] = rows;
  matrix->shape[1] = columns;
  matrix->strides[0] = columns;
  matrix->strides[1] = 1;
  matrix->managed = (DLManagedTensorVersioned){
      .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      .deleter = delete_matrix,
      .dl_tensor = {.data = matrix->elements,
                    .device = {kDLCPU, 0},
                    .ndim = 2,
                    .dtype = {kDLFloat, 32, 1},
                    .shape = matrix->shape,
                    .strides = matrix->strides},
  };
  return strided_capsule_new(env, &matrix->managed, size);
}

/* Why scale() cannot work on a tensor; NULL if it can. */
static const char *objection_to(const StridedTensor *tensor) {
  DLDataType dtype = tensor->dl.dtype;
  if (tensor->dl.device.device_type != kDLCPU) return "scale() needs host memory";
  if (dtype.code != kDLFloat || dtype.bits != 32 || dtype.lanes != 1) return "scale() needs float32";
  if (tensor->dl.ndim != 2) return "scale() needs two axes";
  if (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) return "scale() needs writable memory";
  if ((uintptr_t)strided_tensor_data(tensor) % sizeof(float)) return "scale() needs aligned memory";
  return NULL;
}

/* scale(capsule, factor): multiplies a float32 matrix in place, whatever its strides. */
static napi_value scale(napi_env env, napi_callback_info info) {
  size_t count = 2;
  napi_value args[2];
  double factor;
  StridedTensor tensor;
  napi_get_cb_info(env, info, &count, args, NULL, NULL);
  if (napi_get_value_double(env, args[1], &factor) != napi_ok) return fail(env, "scale() needs a factor");
  if (!strided_capsule_take(env, args[0], &tensor)) return NULL;

  const char *objection = objection_to(&tensor);
  if (objection == NULL) {
    float *data = strided_tensor_data(&tensor);
    int64_t down = strided_tensor_stride(&tensor, 0), across = strided_tensor_stride(&tensor, 1);
    for (int64_t row = 0; row < tensor.dl.shape[0]; row++) {
      for (int64_t column = 0; column < tensor.dl.shape[1]; column++) {
        data[row * down + column * across] *= (float)factor;
      }
    }
  }
  strided_tensor_release(&tensor);
  return objection == NULL ? NULL : fail(env, objection);
}

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {
      {.utf8name = "ramp", .method = ramp, .attributes = napi_enumerable},
      {.utf8name = "scale", .method = scale, .attributes = napi_enumerable},
  };
  napi_define_properties(env, exports, 2, functions);
  return exports;
}
