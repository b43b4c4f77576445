/* SPDX-License-Identifier: ISC */
/*
 * Crockford's base 32 with a checksum. A digit's value selects no branch and
 * no address; only the places of separators show.
 */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/base/armor.h"
#include "larch/base/larch.h"

#define CHECKSUM_LEN	4
#define NOT_A_DIGIT	32

static const char digits[] = "0123456789abcdefghjkmnpqrstvwxyz";

/* All ones if equal. */
static u_int
equal(u_int a, u_int b)
{
	return -(((a ^ b) - 1) >> 31);
}

static u_char
to_digit(u_int value)
{
	u_int i, c = 0;

	for (i = 0; i < 32; i++)
		c |= equal(i, value) & digits[i];
	return c;
}

/* Takes o for 0, and i and l for 1. */
static u_int
from_digit(u_int c)
{
	u_int i, one = equal(c, 'i') | equal(c, 'l');
	u_int value = one & 1, found = one | equal(c, 'o');

	for (i = 0; i < 32; i++) {
		value |= equal(c, digits[i]) & i;
		found |= equal(c, digits[i]);
	}
	return value | (~found & NOT_A_DIGIT);
}

static void
checksum(u_char sum[CHECKSUM_LEN], const char *word, const u_char *p,
    size_t len)
{
	larch_derive(sum, CHECKSUM_LEN, "larch-v1 checksum",
	    (const u_char *)word, strlen(word), p, len);
}

int
larch_armor_encode(const char *word, const struct sshbuf *data, size_t group,
    char **textp)
{
	struct sshbuf *all = sshbuf_new(), *text = sshbuf_new();
	u_char sum[CHECKSUM_LEN];
	size_t i, len;
	int r = SSH_ERR_ALLOC_FAIL;

	*textp = NULL;
	checksum(sum, word, sshbuf_ptr(data), sshbuf_len(data));
	len = sshbuf_len(data) + sizeof(sum);
	if (all == NULL || text == NULL ||
	    (r = sshbuf_putb(all, data)) != 0 ||
	    (r = sshbuf_put(all, sum, sizeof(sum))) != 0 ||
	    (r = sshbuf_put_u8(all, 0)) != 0 ||
	    (r = sshbuf_putf(text, "%s-", word)) != 0)
		goto out;
	for (i = 0; 5 * i < 8 * len; i++) {
		u_int window = PEEK_U16(sshbuf_ptr(all) + 5 * i / 8);

		if (group != 0 && i != 0 && i % group == 0 &&
		    (r = sshbuf_put_u8(text, '-')) != 0)
			goto out;
		if ((r = sshbuf_put_u8(text,
		    to_digit(window >> (11 - 5 * i % 8) & 31))) != 0)
			goto out;
	}
	if ((*textp = sshbuf_dup_string(text)) == NULL)
		r = SSH_ERR_ALLOC_FAIL;
 out:
	sshbuf_free(all);
	sshbuf_free(text);
	return r;
}

static int
is_alphanumeric(u_int c)
{
	return (c - '0' < 10) | ((c | 0x20) - 'a' < 26);
}

/*
 * Returns the next letter or digit, in lower case, or 0. Other characters are
 * skipped, as editors and mailers insert them. If a real digit was lost, the
 * checksum fails.
 */
static u_int
next_char(const char **textp)
{
	u_int c;

	while ((c = (u_char)**textp) != '\0') {
		(*textp)++;
		if (is_alphanumeric(c))
			return c | 0x20;
	}
	return 0;
}

const char *
larch_armor_skip(const char *word, const char *text)
{
	u_int c;

	while ((c = next_char(&word)) != 0) {
		if (next_char(&text) != c)
			return NULL;
	}
	return text;
}

const char *
larch_armor_find(const char *word, const char *text)
{
	for (; *text != '\0'; text++) {
		if ((*text | 0x20) == *word &&
		    larch_armor_skip(word, text) != NULL)
			return text;
	}
	return NULL;
}

/* Do the data end in their checksum, with no stray bit? */
static int
is_complete(const char *word, const struct sshbuf *data, u_int stray)
{
	u_char sum[CHECKSUM_LEN];
	size_t len = sshbuf_len(data) - sizeof(sum);

	if (sshbuf_len(data) < sizeof(sum))
		return 0;
	checksum(sum, word, sshbuf_ptr(data), len);
	return (stray | timingsafe_bcmp(sum, sshbuf_ptr(data) + len,
	    sizeof(sum))) == 0;
}

/* Other text may follow, so the digits may end at any separator. */
static int
decode_digits(const char *word, const char *text, struct sshbuf *data)
{
	u_int c, value, bad = 0, window = 0, bits = 0;
	int r;

	sshbuf_reset(data);
	while ((c = next_char(&text)) != 0) {
		value = from_digit(c);
		bad |= value & NOT_A_DIGIT;
		window = window << 5 | value;
		if ((bits += 5) < 8)
			continue;
		bits -= 8;
		if ((r = sshbuf_put_u8(data, window >> bits)) != 0)
			return r;
		if (!is_alphanumeric((u_char)*text) && is_complete(word, data,
		    bad | (window & ((1U << bits) - 1))))
			return sshbuf_consume_end(data, CHECKSUM_LEN);
	}
	return LARCH_E_CHECKSUM;
}

/* A caption may come first, and may itself hold the word. */
int
larch_armor_decode(const char *word, const char *text, struct sshbuf *data)
{
	int r = SSH_ERR_INVALID_FORMAT;

	while (r != 0 && (text = larch_armor_find(word, text)) != NULL)
		r = decode_digits(word, larch_armor_skip(word, text++), data);
	return r;
}
