// Casts and comparisons within one device. The dtypes are arguments, on which all threads branch
// alike, so one kernel serves every pair.

#include "numbers.cuh"

constexpr int kInlineTerms = 16;

// It mirrors src/kernel/cast.rs, which explains it.
struct CastArguments {
  Arguments walk;
  u64 row, extra;
  NumberType dst, src;
  int varying;
  bool scales, rounds;
  u64 terms[kInlineTerms][2];
};

static_assert(sizeof(CastArguments) == 3416, "the host passes this many bytes");

// Up to kCastGroup neighbours along the innermost axis.
struct Group {
  u64 dst, src, term;
  int count;
};

__device__ __forceinline__ Group find_group(const CastArguments& arguments, u64 index) {
  Group group = {arguments.walk.dst, arguments.walk.src, 0, 0};
  for_digits(arguments.walk, index, [&](int position, u64 digit) {
    if (position == 0) {
      digit *= kCastGroup;
      group.count = arguments.row - digit < kCastGroup ? int(arguments.row - digit) : kCastGroup;
    }
    if (position == arguments.varying) group.term = digit;
    group.dst += digit * arguments.walk.loops[position].dst;
    group.src += digit * arguments.walk.loops[position].src;
  });
  return group;
}

__device__ __forceinline__ u32 reversed(u32 bits) { return __byte_perm(bits, 0, 0x0123); }
__device__ __forceinline__ u64 reversed(u64 bits) {
  return u64(reversed(u32(bits))) << 32 | reversed(u32(bits >> 32));
}

template <typename Bits>
__device__ __forceinline__ void swap_bytes(const NumberType& type, Bits (&bits)[kCastGroup]) {
  if (!type.swapped) return;
  FOR_PARTS bits[part] = reversed(bits[part]) >> 8 * (sizeof(Bits) - type.size);
}

template <typename Word, typename Vector, typename Bits>
__device__ __forceinline__ void read_words(bool whole, u64 address, i64 step, int count,
                                           Bits (&bits)[kCastGroup]) {
  if (whole) {
    const Vector all = load<Vector>(address);
    bits[0] = all.x, bits[1] = all.y, bits[2] = all.z, bits[3] = all.w;
  } else {
    FOR_PARTS bits[part] = part < count ? Bits(load<Word>(address + part * step)) : 0;
  }
}

template <typename Word, typename Vector, typename Bits>
__device__ __forceinline__ void write_words(bool whole, u64 address, i64 step, int count,
                                            const Bits (&bits)[kCastGroup]) {
  if (whole) {
    Vector all;
    all.x = bits[0], all.y = bits[1], all.z = bits[2], all.w = bits[3];
    store(address, all);
  } else {
    FOR_PARTS if (part < count) store(address + part * step, Word(bits[part]));
  }
}

template <typename Bits>
__device__ __forceinline__ void read_group(const NumberType& type, u64 address, i64 step, int count,
                                           Bits (&bits)[kCastGroup]) {
  const bool whole = type.dense && count == kCastGroup;
  if (!type.aligned) {
    FOR_PARTS bits[part] = 0;
#pragma unroll 1
    for (int byte = 0; byte < type.size; ++byte) {
      FOR_PARTS if (part < count) {
        bits[part] |= Bits(load<u8>(address + part * step + byte)) << 8 * byte;
      }
    }
  } else if (type.size == 1) {
    read_words<u8, uchar4>(whole, address, step, count, bits);
  } else if (type.size == 2) {
    read_words<u16, ushort4>(whole, address, step, count, bits);
  } else if (type.size == 4) {
    read_words<u32, uint4>(whole, address, step, count, bits);
  } else {
    read_words<Bits, uint4>(false, address, step, count, bits);
  }
  swap_bytes(type, bits);
}

template <typename Bits>
__device__ __forceinline__ void write_group(const NumberType& type, u64 address, i64 step,
                                            int count, Bits (&bits)[kCastGroup]) {
  const bool whole = type.dense && count == kCastGroup;
  swap_bytes(type, bits);
  if (!type.aligned) {
#pragma unroll 1
    for (int byte = 0; byte < type.size; ++byte) {
      FOR_PARTS if (part < count) store(address + part * step + byte, u8(bits[part] >> 8 * byte));
    }
  } else if (type.size == 1) {
    write_words<u8, uchar4>(whole, address, step, count, bits);
  } else if (type.size == 2) {
    write_words<u16, ushort4>(whole, address, step, count, bits);
  } else if (type.size == 4) {
    write_words<u32, uint4>(whole, address, step, count, bits);
  } else {
    write_words<Bits, uint4>(false, address, step, count, bits);
  }
}

template <typename Bits, typename Float>
__device__ __forceinline__ void scale_group(const CastArguments& arguments, const Group& group,
                                            Float (&values)[kCastGroup]) {
  Float scale = 0, bias = 0;
  FOR_PARTS {
    if (part == 0 || (arguments.varying == 0 && part < group.count)) {
      const u64 term = group.term + part, entry = arguments.extra + 16 * term;
      scale = as_float(Bits(arguments.extra ? load<u64>(entry) : arguments.terms[term][0]));
      bias = as_float(Bits(arguments.extra ? load<u64>(entry + 8) : arguments.terms[term][1]));
    }
    values[part] = scaled(values[part], scale, bias);
  }
}

// `Float` holds every value of both dtypes, but for those of 64-bit integers.
template <typename Bits, typename Float>
__device__ __forceinline__ void cast(const CastArguments& arguments) {
  const NumberType &to = arguments.dst, &from = arguments.src;
#pragma unroll 1
  for (u64 index = first_index(); index < arguments.walk.count; index += index_step()) {
    const Group group = find_group(arguments, index);
    Bits bits[kCastGroup];
    read_group(from, group.src, arguments.walk.src_step, group.count, bits);
    extend(from, bits);
    if (from.kind > kUnsigned || to.kind > kUnsigned || arguments.scales) {
      Float values[kCastGroup];
      decode(from, !arguments.scales && to.kind != kFloat64, bits, values);
      if (arguments.scales) scale_group<Bits>(arguments, group, values);
      if (arguments.rounds) FOR_PARTS values[part] = nearest_whole(values[part]);
      encode(to, values, bits);
    } else if (to.kind == kBool) {
      FOR_PARTS bits[part] = bits[part] != 0;
    }
    write_group(to, group.dst, arguments.walk.dst_step, group.count, bits);
  }
}

ENTRY_POINT cast_32(const CastArguments arguments) { cast<u32, float>(arguments); }
ENTRY_POINT cast_64(const CastArguments arguments) { cast<u64, double>(arguments); }

// Clears the word at `extra` if the two sides differ in value. NaN equals NaN.
ENTRY_POINT compare(const CastArguments arguments) {
#pragma unroll 1
  for (u64 index = first_index(); index < arguments.walk.count; index += index_step()) {
    const Group group = find_group(arguments, index);
    u64 a[kCastGroup], b[kCastGroup];
    read_group(arguments.dst, group.dst, arguments.walk.dst_step, group.count, a);
    read_group(arguments.src, group.src, arguments.walk.src_step, group.count, b);
    extend(arguments.dst, a);
    extend(arguments.src, b);
    bool differs = false;
    FOR_PARTS differs |= a[part] != b[part];
    if (differs && arguments.src.kind > kUnsigned) {
      double x[kCastGroup], y[kCastGroup];
      decode(arguments.dst, false, a, x);
      decode(arguments.src, false, b, y);
      differs = false;
      FOR_PARTS differs |= x[part] != y[part] && (x[part] == x[part] || y[part] == y[part]);
    }
    if (differs) return store(arguments.extra, u64(0));
  }
}
