/* SPDX-License-Identifier: ISC */
/* Holds a first list against the rows that version 1 left. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/log/service/first-list.h"
#include "larch/math/curve.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* Checking so many devices costs the signer one request. */
#define DEVICES_A_REQUEST	2

static int
compare_ids(const void *id, const void *member)
{
	return memcmp(id, ((const struct larch_member *)member)->id,
	    LARCH_ID_LEN);
}

/*
 * A locked account may have been restored from before its first list, and may
 * then be behind on limits and revocations.
 */
static int
check_carried(struct call *c, const struct account *a, const struct device *d,
    const struct larch_member *m, const char **fault)
{
	int was = (d->info.flags & LARCH_DEVICE_REVOKED) != 0;
	int is = m != NULL && (m->flags & LARCH_MEMBER_REVOKED);
	int r, fits;

	if (m == NULL)
		*fault = "the first list leaves out a device";
	else if (was && !is)
		*fault = "the first list leaves out a revocation";
	else if (!a->row.locked &&
	    (is != was || m->hourly_limit != d->info.hourly_limit))
		*fault = "the first list changes a revocation or a limit";
	else if (!(m->flags & LARCH_MEMBER_KEYS))
		return 0;
	else if (was)
		*fault = "the first list gives keys to a revoked device";
	else if (!SAME(m->archive.commitment, d->info.commitment) ||
	    !SAME(m->archive.wrap, d->info.wrap))
		*fault = "the first list changes a commitment or a wrap";
	else if ((r = store_device_fits(c->store, d, m, &fits)) != 0)
		return r;
	else if (!fits)
		*fault = "the first list has a wrong X or device key";
	else if (!curve_is_point(m->archive.point))
		*fault = "the first list has an A that is no point";
	return 0;
}

int
first_list_check(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	const struct larch_list *list = &d->list;
	struct device *devices;
	u_char owner[LARCH_ID_LEN];
	uint32_t i, count;
	int r, upgrades = list->vouches.count != 0;

	for (i = 0; i < list->count; i++)
		upgrades |= (list->members[i].flags & LARCH_MEMBER_LIVE) != 0;
	larch_key_id(d->signer[0], owner);
	if (!SAME(owner, a->row.owner))
		*fault = "the first list is not signed by the account's owner";
	else if (list->logs.count != 1 || list->nfreezes != 0 ||
	    list->ndepartures != 0)
		*fault = "the first list of an account from version 1 must "
		    "have this log alone, and no freeze or departure";
	else if (upgrades)
		*fault = "only an upgrade statement lets an old device sign "
		    "live";
	if (*fault != NULL)
		return 0;
	r = store_devices(c->store, a->row.number, &devices, &count);
	c->cost += count / DEVICES_A_REQUEST;
	for (i = 0; r == 0 && *fault == NULL && i < count; i++)
		r = check_carried(c, a, &devices[i], list->count == 0 ? NULL :
		    bsearch(devices[i].info.id, list->members, list->count,
		    sizeof(*list->members), compare_ids), fault);
	free(devices);
	if (*fault == NULL && list->count != count && !a->row.locked)
		*fault = "the first list has a device that the account lacks";
	return r;
}
