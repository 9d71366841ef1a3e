// Dense copy loops for x86-64, written by hand. Which is fastest depends on the CPU, so the
// benchmark races them all. loops.mjs compiles this for the machine that it runs on.
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#define WIDTH 64
#define LOAD(p) _mm512_loadu_si512((const void *)(p))
#define STORE(p, v) _mm512_store_si512((void *)(p), v)
#define STREAM(p, v) _mm512_stream_si512((void *)(p), v)
#elif defined(__AVX__)
#define WIDTH 32
#define LOAD(p) _mm256_loadu_si256((const __m256i *)(p))
#define STORE(p, v) _mm256_store_si256((__m256i *)(p), v)
#define STREAM(p, v) _mm256_stream_si256((__m256i *)(p), v)
#else
#define WIDTH 16
#define LOAD(p) _mm_loadu_si128((const __m128i *)(p))
#define STORE(p, v) _mm_store_si128((__m128i *)(p), v)
#define STREAM(p, v) _mm_stream_si128((__m128i *)(p), v)
#endif

enum { LINE = 64, PAGE = 4096, AHEAD = 1024 };
enum stores { ORDINARY, STREAMING };

// Copies a cache line from each of `streams` parts in turn. The last two arguments are constants,
// so each caller gets a loop of its own.
static inline __attribute__((always_inline)) void
by_lines(char *dst, const char *src, size_t size, size_t streams, enum stores stores) {
  size_t head = -(uintptr_t)dst % LINE;
  if (head > size) head = size;
  memcpy(dst, src, head);
  dst += head, src += head, size -= head;

  // Parts that began a whole number of pages apart would compete for the same cache sets.
  size_t part = size / streams / PAGE * PAGE;
  if (streams > 1 && part > 0) part -= PAGE / streams;
  for (size_t line = 0; line < part; line += LINE) {
    for (size_t stream = 0; stream < streams; stream++) {
      size_t at = stream * part + line;
      __builtin_prefetch((const void *)((uintptr_t)src + at + AHEAD), 0);
      if (stores == ORDINARY) __builtin_prefetch((const void *)((uintptr_t)dst + at + AHEAD), 1);
      for (size_t i = 0; i < LINE; i += WIDTH) {
        if (stores == ORDINARY) STORE(dst + at + i, LOAD(src + at + i));
        else STREAM(dst + at + i, LOAD(src + at + i));
      }
    }
  }
  if (stores == STREAMING) _mm_sfence();

  size_t done = streams * part;
  memcpy(dst + done, src + done, size - done);
}

void library_memmove(char *dst, const char *src, size_t size) { memmove(dst, src, size); }

void rep_movsb(char *dst, const char *src, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(dst), "+S"(src), "+c"(size) : : "memory");
}

void streaming(char *dst, const char *src, size_t size) { by_lines(dst, src, size, 1, STREAMING); }

void prefetched(char *dst, const char *src, size_t size) { by_lines(dst, src, size, 1, ORDINARY); }

void four_streaming(char *dst, const char *src, size_t size) {
  by_lines(dst, src, size, 4, STREAMING);
}

void four_prefetched(char *dst, const char *src, size_t size) {
  by_lines(dst, src, size, 4, ORDINARY);
}
