//! The values of DLPack's `DLDeviceType` that Strided reads and writes.

constants! { i32:
    CPU = 1;
    CUDA = 2;
    CUDA_HOST = 3;
    CUDA_MANAGED = 13;
}
