/* SPDX-License-Identifier: ISC */
/* GMP's lookup would take a fifth of a power's time, so AVX2 does it. */

#include "includes.h"

#include <string.h>

#include "crypto/cpu.h"
#include "larch/math/select.h"

#if defined(CPU_X86_64) && GMP_NUMB_BITS == 64

#include "crypto/avx2.h"

static AVX2 inline avx2_words
load(const mp_limb_t *p)
{
	avx2_words words;

	memcpy(&words, p, sizeof(words));
	return words;
}

/* The counters are unsigned, as -ftrapv makes each signed sum a call. */
static AVX2 void
select_avx2(mp_limb_t *out, const mp_limb_t *table, size_t n,
    size_t entries, size_t which)
{
	const avx2_words zero = { 0 }, wanted = zero + (uint64_t)which;
	avx2_words low, high, position, mask;
	const mp_limb_t *p;
	size_t at, i;

	for (at = 0; at < n; at += 8) {
		low = high = position = zero;
		for (i = 0, p = table + at; i < entries; i++, p += n) {
			mask = (avx2_words)(position == wanted);
			low |= load(p) & mask;
			high |= load(p + 4) & mask;
			position += 1;
		}
		memcpy(out + at, &low, sizeof(low));
		memcpy(out + at + 4, &high, sizeof(high));
	}
}

#endif

void
select_entry(mp_limb_t *out, const mp_limb_t *table, size_t n,
    size_t entries, size_t which)
{
#if defined(CPU_X86_64) && GMP_NUMB_BITS == 64
	if (cpu_has_avx2()) {
		select_avx2(out, table, n, entries, which);
		return;
	}
#endif
	mpn_sec_tabselect(out, table, n, entries, which);
}
