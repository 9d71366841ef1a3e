// Generated from crates/boundary by `npm run generate`. Do not edit.

export const INT = 0;
export const UINT = 1;
export const FLOAT = 2;
export const OPAQUE_HANDLE = 3;
export const BFLOAT = 4;
export const COMPLEX = 5;
export const BOOL = 6;
export const FLOAT8_E3M4 = 7;
export const FLOAT8_E4M3 = 8;
export const FLOAT8_E4M3B11FNUZ = 9;
export const FLOAT8_E4M3FN = 10;
export const FLOAT8_E4M3FNUZ = 11;
export const FLOAT8_E5M2 = 12;
export const FLOAT8_E5M2FNUZ = 13;
export const FLOAT8_E8M0FNU = 14;
export const FLOAT6_E2M3FN = 15;
export const FLOAT6_E3M2FN = 16;
export const FLOAT4_E2M1FN = 17;
export const BCOMPLEX = 18;
