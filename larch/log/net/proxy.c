/* SPDX-License-Identifier: ISC */
/* Parses a header of the PROXY protocol. */

#include "includes.h"

#include <sys/socket.h>

#include <arpa/inet.h>
#include <netinet/in.h>

#include <stdlib.h>
#include <string.h>

#include "misc.h"
#include "sshbuf.h"

#include "larch/log/net/proxy.h"

#define V1_MAGIC	"PROXY "
#define V1_MAX_LINE	107

#define V2_MAGIC	"\r\n\r\n\0\r\nQUIT\n"
#define V2_FIXED_LEN	16	/* the magic, command, protocol and length */
#define V2_LOCAL	0x20
#define V2_PROXY	0x21
#define V2_TCP4		0x11
#define V2_TCP6		0x21
#define V2_LAST_FAMILY		3
#define V2_LAST_TRANSPORT	2

/* Do the bytes agree with the magic, as far as both go? */
#define MAY_BE(magic, p, len) \
	(memcmp((p), (magic), MINIMUM((len), sizeof(magic) - 1)) == 0)

static void
set_address(struct proxy_header *h, const u_char *address, size_t len)
{
	h->has_address = 1;
	memset(h->address + 10, 0xff, 2);
	memcpy(h->address + sizeof(h->address) - len, address, len);
}

static int
is_port(const char *text)
{
	const char *bad;

	(void)strtonum(text, 0, 65535, &bad);
	return bad == NULL && text[strspn(text, "0123456789")] == '\0';
}

/* The words are a protocol, two addresses and two ports. The client's lead. */
static enum proxy_result
parse_words(struct proxy_header *h, char *line)
{
	u_char client[LARCH_ADDRESS_LEN], server[LARCH_ADDRESS_LEN];
	char *word[5];
	size_t i;
	int family;

	for (i = 0; i < sizeof(word) / sizeof(*word); i++)
		word[i] = strsep(&line, " ");
	if (strcmp(word[0], "UNKNOWN") == 0)
		return PROXY_DONE;
	if (strcmp(word[0], "TCP4") == 0)
		family = AF_INET;
	else if (strcmp(word[0], "TCP6") == 0)
		family = AF_INET6;
	else
		return PROXY_BAD;
	if (word[4] == NULL || line != NULL ||
	    inet_pton(family, word[1], client) != 1 ||
	    inet_pton(family, word[2], server) != 1 ||
	    !is_port(word[3]) || !is_port(word[4]))
		return PROXY_BAD;
	set_address(h, client, family == AF_INET ? 4 : 16);
	return PROXY_DONE;
}

static enum proxy_result
parse_v1(struct proxy_header *h, const u_char *p, size_t len)
{
	const u_char *end = memchr(p, '\n', MINIMUM(len, V1_MAX_LINE));
	char line[V1_MAX_LINE];

	if (end == NULL)
		return len < V1_MAX_LINE ? PROXY_MORE : PROXY_BAD;
	h->len = end + 1 - p;
	if (end[-1] != '\r' || memchr(p, '\0', h->len) != NULL)
		return PROXY_BAD;
	memcpy(line, p, h->len - 2);
	line[h->len - 2] = '\0';
	return parse_words(h, line + strlen(V1_MAGIC));
}

/* Whatever follows the addresses and ports is optional, and is skipped. */
static enum proxy_result
parse_v2(struct proxy_header *h, const u_char *p, size_t len)
{
	size_t address_len;
	u_char command, protocol;

	if (len < V2_FIXED_LEN)
		return PROXY_MORE;
	command = p[12];
	protocol = p[13];
	h->len = V2_FIXED_LEN + (size_t)PEEK_U16(p + 14);
	if ((command != V2_LOCAL && command != V2_PROXY) ||
	    h->len > PROXY_MAX_HEADER)
		return PROXY_BAD;
	if (len < h->len)
		return PROXY_MORE;
	if (command == V2_LOCAL)
		return PROXY_DONE;
	if (protocol != V2_TCP4 && protocol != V2_TCP6)
		return protocol >> 4 <= V2_LAST_FAMILY &&
		    (protocol & 0xf) <= V2_LAST_TRANSPORT ?
		    PROXY_DONE : PROXY_BAD;
	address_len = protocol == V2_TCP4 ? 4 : 16;
	if (h->len < V2_FIXED_LEN + 2 * (address_len + sizeof(uint16_t)))
		return PROXY_BAD;
	set_address(h, p + V2_FIXED_LEN, address_len);
	return PROXY_DONE;
}

enum proxy_result
proxy_parse(struct proxy_header *h, const u_char *p, size_t len)
{
	memset(h, 0, sizeof(*h));
	if (MAY_BE(V1_MAGIC, p, len))
		return parse_v1(h, p, len);
	if (MAY_BE(V2_MAGIC, p, len))
		return parse_v2(h, p, len);
	return PROXY_BAD;
}
