#include "base/scan.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

AVX2 static __m256i load(const char *bytes)
{
    return _mm256_loadu_si256((const __m256i *)bytes);
}

/* A bit for each of 32 bytes that is a line end with no `indent` after it. */
AVX2 static uint64_t run_ends(const char *bytes, __m256i indent)
{
    __m256i line_ends = _mm256_cmpeq_epi8(load(bytes), _mm256_set1_epi8('\n'));
    __m256i indented = _mm256_cmpeq_epi8(load(bytes + 1), indent);

    return (uint32_t)_mm256_movemask_epi8(_mm256_andnot_si256(indented, line_ends));
}

AVX2 static size_t indented_run(struct slice text, char indent)
{
    __m256i indents = _mm256_set1_epi8(indent);
    size_t done = 0;

    for (; done + 64 < text.len; done += 64) {
        uint64_t ends = run_ends(text.data + done, indents) | run_ends(text.data + done + 32, indents) << 32;

        if (ends)
            return done + (size_t)__builtin_ctzll(ends) + 1;
    }
    return done + scanner_portable.indented_run(slice_skip(text, done), indent);
}

AVX2 static size_t common_suffix(const char *a_end, const char *b_end, size_t len)
{
    size_t same = 0;

    for (; same + 32 <= len; same += 32) {
        __m256i equal = _mm256_cmpeq_epi8(load(a_end - same - 32), load(b_end - same - 32));
        uint32_t different = ~(uint32_t)_mm256_movemask_epi8(equal);

        if (different)
            return same + (size_t)__builtin_clz(different);
    }
    return same + scanner_portable.common_suffix(a_end - same, b_end - same, len - same);
}

/* A bit for each of 64 bytes that is a line end. */
AVX2 static uint64_t line_end_bits(const char *bytes)
{
    __m256i line_end = _mm256_set1_epi8('\n');

    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(bytes), line_end)) |
           (uint64_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(bytes + 32), line_end)) << 32;
}

/* Writes two offsets whether or not there are so many, since a branch on that could not be predicted. */
AVX2 static ALWAYS_INLINE uint32_t *list_bits(uint32_t *out, uint64_t bits, size_t base)
{
    uint32_t *end = out + __builtin_popcountll(bits);

    for (int i = 0; i < SCAN_SPARE_ENDS; i++, bits &= bits - 1)
        *out++ = (uint32_t)(base + _tzcnt_u64(bits));
    for (; UNLIKELY(bits); bits &= bits - 1)
        *out++ = (uint32_t)(base + _tzcnt_u64(bits));
    return end;
}

AVX2 static size_t line_ends(struct slice text, uint32_t *ends)
{
    uint32_t *out = ends;
    size_t done = 0;

    if (text.len < 64)
        return scanner_portable.line_ends(text, ends);
    for (; done + 64 < text.len; done += 64)
        out = list_bits(out, line_end_bits(text.data + done), done);
    out = list_bits(out, line_end_bits(slice_end(text) - 64) >> (done + 64 - text.len), done);
    return (size_t)(out - ends);
}

const struct scanner *scanner_avx2(void)
{
    static const struct scanner scanner = { "AVX2", indented_run, common_suffix, line_ends };

    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? &scanner : NULL;
}

#else

const struct scanner *scanner_avx2(void)
{
    return NULL;
}

#endif
