/* SPDX-License-Identifier: ISC */
/* Fuzzes the header that a balancer sends to larchd. */

#include "includes.h"

#include "regress/fuzz/larch.h"

#include "misc.h"
#include "xmalloc.h"

#include "larch/log/net/proxy.h"

#define V2	"\r\n\r\n\0\r\nQUIT\n"
#define SEED(s)	fuzz_seed(fuzz_bytes((s), sizeof(s) - 1))

/* A copy of just that length lets ASan see a read beyond it. */
static enum proxy_result
parse_prefix(struct proxy_header *h, const struct sshbuf *in, size_t len)
{
	u_char *copy = xmalloc(MAXIMUM(len, 1));
	enum proxy_result result;

	memcpy(copy, sshbuf_ptr(in), len);
	result = proxy_parse(h, copy, len);
	free(copy);
	return result;
}

/* The verdict must not depend on how the network cut the bytes up. */
int
run_proxy(struct sshbuf *in)
{
	struct proxy_header whole, part;
	enum proxy_result verdict, result;
	size_t len = 0, all = sshbuf_len(in);

	verdict = parse_prefix(&whole, in, all);
	while ((result = parse_prefix(&part, in, len)) == PROXY_MORE &&
	    len < all)
		len++;
	REQUIRE(result == verdict);
	REQUIRE(len + (result == PROXY_MORE) <= PROXY_MAX_HEADER);
	if (verdict != PROXY_DONE)
		return -1;
	REQUIRE(whole.len == len && part.len == len);
	REQUIRE(whole.has_address == part.has_address);
	OK(memcmp(whole.address, part.address, sizeof(part.address)));
	return 0;
}

void
seed_proxy(void)
{
	SEED("PROXY TCP4 192.0.2.7 192.0.2.1 50000 443\r\n\x16\x03");
	SEED("PROXY TCP6 2001:db8::7 ::1 0 65535\r\n");
	SEED("PROXY UNKNOWN\r\n");
	SEED(V2 "\x20\0\0\0");
	SEED(V2 "\x21\x11\0\x10" "from" "dest" "port" "\x04\0\x01\0" "\x16");
	SEED(V2 "\x21\x21\0\x24" "from............" "dest............" "port");
}
