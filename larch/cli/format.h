/* SPDX-License-Identifier: ISC */
/* Values as text for terminals and spreadsheets. */

#ifndef LARCH_CLI_FORMAT_H
#define LARCH_CLI_FORMAT_H

#include "larch/base/larch.h"

/* Returned by value, so that one printf() can take several. */
struct formatted {
	char s[2 * LARCH_HASH_LEN + 1];
};

struct formatted format_hex(const u_char *, size_t len);  /* len <= 32 */
struct formatted format_id(const u_char id[LARCH_ID_LEN]);
struct formatted format_fingerprint(const u_char hash[LARCH_HASH_LEN]);
struct formatted format_address(const u_char address[LARCH_ADDRESS_LEN]);
struct formatted format_local_time(uint64_t);

/* Prints the text made printable. NULL is an empty cell. */
void	format_put_column(const char *, int width);

#endif /* LARCH_CLI_FORMAT_H */
