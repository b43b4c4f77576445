/* SPDX-License-Identifier: ISC */
/* The log's table of schemes. */

#include "includes.h"

#include <stddef.h>

#include "larch/log/store/scheme.h"

#define DECLARE(name)	extern LOG_SCHEME(name);
#define ROW(name)	&log_scheme_##name,

LOG_SCHEMES(DECLARE)

const struct log_scheme * const log_schemes[] = { LOG_SCHEMES(ROW) NULL };

int
log_schemes_describe(struct store *s, const struct device *d,
    struct larch_device_info *info)
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++)
		r = (*scheme)->describe(s, d, info);
	return r;
}

int
log_schemes_supply(struct store *s, const struct device *d,
    struct log_supply *sum)
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++)
		r = (*scheme)->supply(s, d, sum);
	return r;
}

int
log_schemes_confirm(struct call *c)
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++)
		r = (*scheme)->confirm(c);
	return r;
}

int
log_schemes_approve(struct store *s, struct device *d)
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++) {
		if ((*scheme)->approve != NULL)
			r = (*scheme)->approve(s, d);
	}
	return r;
}

int
log_schemes_erase(struct store *s, uint64_t device)
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++)
		r = (*scheme)->erase(s, device);
	return r;
}

int
log_schemes_erase_epoch(struct store *s, uint64_t device,
    const u_char epoch[LARCH_HASH_LEN])
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++) {
		if ((*scheme)->erase_epoch != NULL)
			r = (*scheme)->erase_epoch(s, device, epoch);
	}
	return r;
}

int
log_schemes_retire(struct store *s)
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++)
		r = (*scheme)->retire(s);
	return r;
}
