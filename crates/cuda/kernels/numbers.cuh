// Between the bits of each real dtype and floats. It repeats crates/copy/src/convert step for step,
// with no instruction whose rounding or saturation differs between devices.
#pragma once

#include "loops.cuh"

// The values that one thread converts together, so that it asks for their type only once.
constexpr int kCastGroup = 4;

#define FOR_PARTS _Pragma("unroll") for (int part = 0; part < kCastGroup; ++part)

// These three mirror src/kernel/number_type.rs, which explains them.
enum NumberKind : u8 { kBool, kSigned, kUnsigned, kSmallFloat, kBfloat, kFloat32, kFloat64 };
enum Specials : u8 { kIeee, kFinite, kUnsignedZero, kExponentOnly };

struct NumberType {
  NumberKind kind;
  u8 size, mantissa, bias;
  Specials specials;
  bool swapped, aligned, dense;
};

constexpr u32 kSign = 1u << 31, kInfinity = 0x7f800000, kNan = 0x7fc00000;

// The magnitude whose exponent is all ones and whose mantissa is zero.
__device__ __forceinline__ u32 top_of(const NumberType& type) {
  return (1u << (8 * type.size - 1)) - (1u << type.mantissa);
}

__device__ __forceinline__ u32 widen_small(const NumberType& type, u32 bits) {
  if (type.specials == kExponentOnly) return bits == 0xff ? kNan : bits == 0 ? 1u << 22 : bits << 23;
  const u32 sign = bits << (32 - 8 * type.size) & kSign;
  const u32 magnitude = bits & ((1u << (8 * type.size - 1)) - 1);
  if (type.specials == kIeee && magnitude >= top_of(type)) {
    return sign | (magnitude == top_of(type) ? kInfinity : kNan);
  }
  if (type.specials == kFinite && magnitude == 0x7f) return sign | kNan;
  if (type.specials == kUnsignedZero && bits == 0x80) return sign | kNan;
  const float unit = __uint_as_float(u32(128 - type.bias - type.mantissa) << 23);
  const u32 subnormal = __float_as_uint(__fmul_rn(float(magnitude), unit));
  const u32 normal = (magnitude << (23 - type.mantissa)) + (u32(127 - type.bias) << 23);
  return sign | (magnitude >> type.mantissa == 0 ? subnormal : normal);
}

// Rounds to nearest even. What is too large becomes infinity, or NaN where there is none.
__device__ __forceinline__ u32 narrow_small(const NumberType& type, u32 bits) {
  if (type.specials == kExponentOnly) {
    return bits == 0 || bits >= kInfinity ? 0xff : bits < 0x600000 ? 0 : (bits + (1u << 22)) >> 23;
  }
  const u32 sign = (bits & kSign) >> (32 - 8 * type.size), magnitude = bits & ~kSign;
  const u32 dropped = 23 - type.mantissa, rebias = u32(127 - type.bias) << 23;
  // Adding a float whose last place is the smallest subnormal makes the hardware round.
  const u32 anchor = rebias + ((dropped + 1) << 23);
  const u32 subnormal =
      __float_as_uint(__fadd_rn(__uint_as_float(magnitude), __uint_as_float(anchor))) - anchor;
  const u32 half = (1u << dropped >> 1) - 1 + (magnitude >> dropped & 1);
  const u32 finite =
      magnitude < rebias + (1u << 23) ? subnormal : (magnitude - rebias + half) >> dropped;
  const bool is_ieee = type.specials == kIeee;
  const u32 overflow = is_ieee ? top_of(type) : type.specials == kFinite ? 0x7f : 0x80;
  const u32 nan = is_ieee ? overflow | 1u << (type.mantissa - 1) : overflow;
  const u32 rounded = magnitude > kInfinity ? nan : finite < overflow ? finite : overflow;
  return type.specials == kUnsignedZero && rounded == 0 ? 0 : sign | rounded;
}

__device__ __forceinline__ u32 narrow_bfloat(u32 bits) {
  const bool is_nan = (bits & ~kSign) > kInfinity;
  return (is_nan ? (bits & kSign) | kNan : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The bits of a float32 that rounds to any smaller float as `value` would: if inexact, it is
// truncated and made odd.
__device__ __forceinline__ u32 odd_float(float value) { return __float_as_uint(value); }
__device__ __forceinline__ u32 odd_float(double value) {
  const float nearest = float(value);
  const double magnitude = fabs(value), rounded = fabs(double(nearest));
  const bool above = rounded > magnitude, below = rounded < magnitude;
  return (__float_as_uint(nearest) - above) | u32(above || below);
}

// The same for a 64-bit integer on its way through a float64.
__device__ __forceinline__ u32 odd_integer(u32 bits, bool) { return bits; }
__device__ __forceinline__ u64 odd_integer(u64 bits, bool is_signed) {
  constexpr u64 kLost = (1 << 11) - 1;
  const u64 magnitude = is_signed && i64(bits) < 0 ? 0 - bits : bits;
  return magnitude >> 53 == 0 ? bits : (bits | ((bits & kLost) + kLost)) & ~kLost;
}

// Each width of float goes with the integers of that width.
__device__ __forceinline__ int as_signed(u32 bits) { return int(bits); }
__device__ __forceinline__ i64 as_signed(u64 bits) { return i64(bits); }
__device__ __forceinline__ float as_float(u32 bits) { return __uint_as_float(bits); }
__device__ __forceinline__ double as_float(u64 bits) { return __longlong_as_double(i64(bits)); }
__device__ __forceinline__ u32 bits_of(float value) { return __float_as_uint(value); }
__device__ __forceinline__ u64 bits_of(double value) { return u64(__double_as_longlong(value)); }
__device__ __forceinline__ float nearest_whole(float value) { return rintf(value); }
__device__ __forceinline__ double nearest_whole(double value) { return rint(value); }

// These intrinsics are never fused, so the product is rounded as it is on the host.
__device__ __forceinline__ float scaled(float value, float scale, float bias) {
  return __fadd_rn(__fmul_rn(value, scale), bias);
}
__device__ __forceinline__ double scaled(double value, double scale, double bias) {
  return __dadd_rn(__dmul_rn(value, scale), bias);
}

// Gives an integer its sign in all the bits, and makes a boolean 0 or 1.
template <typename Bits>
__device__ __forceinline__ void extend(const NumberType& type, Bits (&bits)[kCastGroup]) {
  const int spare = 8 * (sizeof(Bits) - type.size);
  if (type.kind == kBool) {
    FOR_PARTS bits[part] = bits[part] != 0;
  } else if (type.kind == kSigned) {
    FOR_PARTS bits[part] = Bits(as_signed(Bits(bits[part] << spare)) >> spare);
  }
}

// Integers must have been extended. With `rounds_again`, they are made fit to be rounded twice.
template <typename Bits, typename Float>
__device__ __forceinline__ void decode(const NumberType& type, bool rounds_again,
                                       Bits (&bits)[kCastGroup], Float (&values)[kCastGroup]) {
  if (type.kind <= kUnsigned && rounds_again) {
    FOR_PARTS bits[part] = odd_integer(bits[part], type.kind == kSigned);
  }
  if (type.kind == kSigned) {
    FOR_PARTS values[part] = Float(as_signed(bits[part]));
  } else if (type.kind <= kUnsigned) {
    FOR_PARTS values[part] = Float(bits[part]);
  } else if (type.kind == kSmallFloat) {
    FOR_PARTS values[part] = as_float(widen_small(type, u32(bits[part])));
  } else if (type.kind == kFloat64) {
    FOR_PARTS values[part] = as_float(bits[part]);
  } else {
    FOR_PARTS values[part] = as_float(u32(bits[part]) << (type.kind == kBfloat ? 16 : 0));
  }
}

// Truncates and saturates. NaN gives 0.
template <typename Bits, typename Float>
__device__ __forceinline__ Bits to_integer(const NumberType& type, Float value) {
  const int width = 8 * type.size - (type.kind == kSigned);
  const Bits highest = ~Bits(0) >> (8 * sizeof(Bits) - width);
  const Float limit = 2 * Float(Bits(1) << (width - 1));
  if (value >= limit) return highest;
  if (value > 0) return Bits(value);
  if (type.kind != kSigned || value != value) return 0;
  return value <= -limit ? ~highest : 0 - Bits(-value);
}

template <typename Bits, typename Float>
__device__ __forceinline__ void encode(const NumberType& type, const Float (&values)[kCastGroup],
                                       Bits (&bits)[kCastGroup]) {
  if (type.kind == kBool) {
    FOR_PARTS bits[part] = values[part] != 0;
  } else if (type.kind <= kUnsigned) {
    FOR_PARTS bits[part] = to_integer<Bits>(type, values[part]);
  } else if (type.kind == kSmallFloat) {
    FOR_PARTS bits[part] = narrow_small(type, odd_float(values[part]));
  } else if (type.kind == kBfloat) {
    FOR_PARTS bits[part] = narrow_bfloat(odd_float(values[part]));
  } else if (type.kind == kFloat32) {
    FOR_PARTS bits[part] = bits_of(float(values[part]));
  } else {
    FOR_PARTS bits[part] = bits_of(values[part]);
  }
}
