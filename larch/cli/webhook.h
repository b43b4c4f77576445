/* SPDX-License-Identifier: ISC */
/*
 * Posts JSON to an HTTPS address whose certificate an authority vouches for.
 * Such an address often holds a secret, so no notice repeats it.
 */

#ifndef LARCH_CLI_WEBHOOK_H
#define LARCH_CLI_WEBHOOK_H

#include "larch/device/notice.h"

struct webhook;

/*
 * "authorities" is a PEM file to trust in place of the system's, or NULL. It
 * keeps neither string, and sends nothing. Returns NULL with a notice.
 */
struct webhook *webhook_new(const char *url, const char *authorities,
	    struct larch_notice *);

/* Returns 0 for a status of 2xx, or -1 with a notice, also for a redirect. */
int	webhook_post(struct webhook *, const char *json, struct larch_notice *);

void	webhook_free(struct webhook *);

#endif /* LARCH_CLI_WEBHOOK_H */
