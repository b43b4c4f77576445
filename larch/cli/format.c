/* SPDX-License-Identifier: ISC */
/* Prints values, and text that a thief or the log may have chosen. */

#include "includes.h"

#include <sys/socket.h>
#include <arpa/inet.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sodium.h>

#include "larch/cli/format.h"
#include "util/printable.h"
#include "util/rfc3339.h"

struct formatted
format_hex(const u_char *p, size_t len)
{
	struct formatted t;

	sodium_bin2hex(t.s, sizeof(t.s), p, len);
	return t;
}

struct formatted
format_id(const u_char id[LARCH_ID_LEN])
{
	return format_hex(id, LARCH_ID_LEN);
}

struct formatted
format_fingerprint(const u_char hash[LARCH_HASH_LEN])
{
	struct formatted t = { "SHA256:" };
	size_t skip = strlen(t.s);

	sodium_bin2base64(t.s + skip, sizeof(t.s) - skip, hash, LARCH_HASH_LEN,
	    sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
	return t;
}

struct formatted
format_address(const u_char address[LARCH_ADDRESS_LEN])
{
	static const u_char mapped[12] = { [10] = 0xff, [11] = 0xff };
	struct formatted t = { "" };

	if (memcmp(address, mapped, sizeof(mapped)) == 0)
		inet_ntop(AF_INET, address + sizeof(mapped), t.s, sizeof(t.s));
	else
		inet_ntop(AF_INET6, address, t.s, sizeof(t.s));
	return t;
}

struct formatted
format_local_time(uint64_t seconds)
{
	struct formatted t = { "" };
	time_t when = seconds < RFC3339_LAST ? seconds : RFC3339_LAST;
	struct tm tm;
	int misnamed;

	tzset();
	if (localtime_r(&when, &tm) == NULL)
		return t;
	/* TZ=UTC-3 names its zone "UTC", though it is three hours ahead. */
	misnamed = tm.tm_gmtoff != 0 && (strcasecmp(tm.tm_zone, "UTC") == 0 ||
	    strcasecmp(tm.tm_zone, "GMT") == 0);
	strftime(t.s, sizeof(t.s), misnamed ? "%Y-%m-%d %H:%M:%S %z" :
	    "%Y-%m-%d %H:%M:%S %Z", &tm);
	return t;
}

void
format_put_column(const char *text, int width)
{
	char *p, *safe = printable_copy(text == NULL ? "" : text);

	fputs(safe, stdout);
	for (p = safe; *p != '\0'; p++)
		width -= (*p & 0xc0) != 0x80;
	printf("%*s", width > 0 ? width : 0, "");
	free(safe);
}
