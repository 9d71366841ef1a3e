//! DLPack's `DLDataTypeCode`. With a width in bits, it names a scalar type on both sides.

constants! { u8:
    INT = 0;
    UINT = 1;
    FLOAT = 2;
    OPAQUE_HANDLE = 3;
    BFLOAT = 4;
    COMPLEX = 5;
    BOOL = 6;
    FLOAT8_E3M4 = 7;
    FLOAT8_E4M3 = 8;
    FLOAT8_E4M3B11FNUZ = 9;
    FLOAT8_E4M3FN = 10;
    FLOAT8_E4M3FNUZ = 11;
    FLOAT8_E5M2 = 12;
    FLOAT8_E5M2FNUZ = 13;
    FLOAT8_E8M0FNU = 14;
    FLOAT6_E2M3FN = 15;
    FLOAT6_E3M2FN = 16;
    FLOAT4_E2M1FN = 17;
    BCOMPLEX = 18;
}
