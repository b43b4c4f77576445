/* SPDX-License-Identifier: ISC */
/* What a device has sent and what it has left, over all of its schemes. */

#include "includes.h"

#include <pthread.h>

#include "larch/record/chain.h"
#include "larch/device/usage.h"

/* The threads of a device's links share its copy of the journal. */
static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;

uint32_t
larch_device_left(const struct larch_device *d)
{
	const struct larch_device_scheme *const *row;
	uint64_t left = 0;

	LARCH_EACH_SCHEME(row, d)
		left += (*row)->left(d);
	return left < LARCH_UNLIMITED ? left : LARCH_UNLIMITED;
}

void
larch_warn_supply(struct larch_device *d)
{
	const struct larch_device_scheme *const *row;

	if (larch_device_left(d) == LARCH_UNLIMITED)
		return;
	LARCH_EACH_SCHEME(row, d) {
		if ((*row)->warn != NULL)
			(*row)->warn(d);
	}
}

int
larch_device_sending_with(const struct larch_device *d,
    struct larch_notice *notice, const struct larch_record *record)
{
	u_char digest[LARCH_HASH_LEN];
	int r;

	larch_record_digest(record, digest);
	if ((r = larch_journal_append(d->dir, digest)) != 0)
		return larch_folder_unwritable(d, notice, r);
	return 0;
}

int
larch_device_sending(struct larch_device *d, const struct larch_record *record)
{
	return larch_device_sending_with(d, d->notice, record);
}

int
larch_device_sent(struct larch_device *d, const struct larch_record *record)
{
	struct larch_stub stub;

	larch_stub_make(&stub, record);
	return larch_device_sent_stub(d, &stub);
}

int
larch_device_sent_stub(struct larch_device *d, const struct larch_stub *stub)
{
	const struct larch_device_scheme *const *row;
	int held;

	LARCH_EACH_SCHEME(row, d) {
		if ((*row)->sent != NULL && (*row)->sent(d, stub))
			return 1;
	}
	pthread_mutex_lock(&journal_lock);
	held = larch_journal_holds(&d->journal, d->dir, stub->digest);
	pthread_mutex_unlock(&journal_lock);
	return held;
}
