/* SPDX-License-Identifier: ISC */
/*
 * Logins by a scheme that needs no lock and keeps no counter. It borrows the
 * dealt scheme's messages, and takes each index from the log.
 */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log.h"
#include "sshbuf.h"

#include "larch/device/login.h"
#include "larch/device/usage.h"
#include "regress/misc/larch-thief/thief.h"

struct work {
	struct larch_request req;
	struct larch_reply rep;
};

static struct thief *thief;
static int remaining;

static void log_in(void);

static uint32_t
left(const struct larch_device *d)
{
	return LARCH_UNLIMITED;
}

static int
begin(struct larch_login *l)
{
	struct work *w = l->work;

	thief->index = status(thief).next;
	make_request(thief, &w->req);
	if (larch_device_sending(&l->device,
	    &larch_sign_of(&w->req)->record) != 0)
		return -1;
	return larch_call(&l->device.links[0].client, &w->req, &w->rep);
}

/* The next login runs from start to end before this one has finished. */
static int
finish(struct larch_login *l, struct larch_signature *sig)
{
	struct work *w = l->work;
	const struct larch_answer *answer = larch_answer_of(&w->rep);

	if (--remaining > 0)
		log_in();
	l->record = larch_sign_of(&w->req)->record;
	l->record.time = answer->time;
	memcpy(l->record.address, answer->address, sizeof(answer->address));
	l->chain = answer->chain;
	larch_request_clear(&w->req);
	return 0;
}

static void
log_in(void)
{
	static const struct larch_device_scheme unlocked = {
		.work_size = sizeof(struct work), .left = left, .begin = begin,
		.finish = finish
	};
	static const struct larch_device_scheme *const schemes[] = {
		&unlocked, NULL
	};
	struct larch_split_key key = { .application = APPLICATION };
	struct larch_handle handle = { .y = { 1 } };
	struct larch_notice notice = { "" };
	struct larch_signature sig;
	struct sshbuf *b = sshbuf_new();

	memcpy(handle.device, thief->device.state.enrolment.device,
	    sizeof(handle.device));
	strlcpy(handle.home, thief->device.home, sizeof(handle.home));
	REQUIRE(b != NULL && larch_handle_put(b, &handle) == 0);
	key.handle = sshbuf_ptr(b);
	key.handle_len = sshbuf_len(b);
	if (larch_login(schemes, &sig, &key, NULL, 0, &notice) != 0)
		fatal("%s", notice.text);
	puts(notice.text);
	sshbuf_free(b);
}

void
overtake(char **args)
{
	thief = steal(args[0], NULL);
	REQUIRE((remaining = strtonum(args[1], 1, 10, NULL)) != 0);
	log_in();
}
