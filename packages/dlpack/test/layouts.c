/* Prints every size, offset and constant that the header shares with DLPack's own. */
#include <stddef.h>
#include <stdio.h>
#include <strided_dlpack.h>

#ifdef LATER_HEADER
#include LATER_HEADER
#endif

#define SHOW(value) printf("%s %ld\n", #value, (long)(value))
#define FIELD(type, field) SHOW(offsetof(type, field)), SHOW(sizeof(((type *)0)->field))

int main(void) {
  SHOW(sizeof(DLTensor)), SHOW(sizeof(DLManagedTensor)), SHOW(sizeof(DLManagedTensorVersioned));
  FIELD(DLPackVersion, major), FIELD(DLPackVersion, minor);
  FIELD(DLDevice, device_type), FIELD(DLDevice, device_id);
  FIELD(DLDataType, code), FIELD(DLDataType, bits), FIELD(DLDataType, lanes);
  FIELD(DLTensor, data), FIELD(DLTensor, device), FIELD(DLTensor, ndim), FIELD(DLTensor, dtype);
  FIELD(DLTensor, shape), FIELD(DLTensor, strides), FIELD(DLTensor, byte_offset);
  FIELD(DLManagedTensor, dl_tensor), FIELD(DLManagedTensor, manager_ctx), FIELD(DLManagedTensor, deleter);
  FIELD(DLManagedTensorVersioned, version), FIELD(DLManagedTensorVersioned, manager_ctx);
  FIELD(DLManagedTensorVersioned, deleter), FIELD(DLManagedTensorVersioned, flags);
  FIELD(DLManagedTensorVersioned, dl_tensor);
  SHOW(DLPACK_MAJOR_VERSION), SHOW(DLPACK_FLAG_BITMASK_READ_ONLY), SHOW(DLPACK_FLAG_BITMASK_IS_COPIED);
  SHOW(DLPACK_FLAG_BITMASK_IS_SUBBYTE_TYPE_PADDED);
  SHOW(kDLCPU), SHOW(kDLCUDA), SHOW(kDLCUDAHost), SHOW(kDLCUDAManaged);
  SHOW(kDLInt), SHOW(kDLUInt), SHOW(kDLFloat), SHOW(kDLOpaqueHandle), SHOW(kDLBfloat), SHOW(kDLComplex);
  SHOW(kDLBool), SHOW(kDLFloat8_e3m4), SHOW(kDLFloat8_e4m3), SHOW(kDLFloat8_e4m3b11fnuz);
  SHOW(kDLFloat8_e4m3fn), SHOW(kDLFloat8_e4m3fnuz), SHOW(kDLFloat8_e5m2), SHOW(kDLFloat8_e5m2fnuz);
  SHOW(kDLFloat8_e8m0fnu), SHOW(kDLFloat6_e2m3fn), SHOW(kDLFloat6_e3m2fn), SHOW(kDLFloat4_e2m1fn);

  /* The frozen capsule. */
  napi_type_tag tag = STRIDED_CAPSULE_TAG;
  printf("capsule %lx %lx %zu %zu %zu\n", (unsigned long)tag.lower, (unsigned long)tag.upper,
         offsetof(StridedCapsule, versioned), offsetof(StridedCapsule, reported_bytes), sizeof(StridedCapsule));
#ifdef EXPECT_OFFICIAL
  return sizeof(DLPackExchangeAPI) == 0;
#else
  return 0;
#endif
}
