/* SPDX-License-Identifier: ISC */
/* State that lives in the memory of one connection. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/service/session.h"

struct session_entry {
	struct session_entry *next;
	const struct log_scheme *scheme;
	u_char signer[LARCH_ID_LEN];
	void *state;
};

void *
session_take(struct session *s, const struct log_scheme *scheme,
    const u_char signer[LARCH_ID_LEN])
{
	struct session_entry **link = &s->first, *e;
	void *state = NULL;

	while ((e = *link) != NULL && e->scheme != scheme)
		link = &e->next;
	if (e == NULL)
		return NULL;
	*link = e->next;
	if (memcmp(e->signer, signer, sizeof(e->signer)) == 0)
		state = e->state;
	else
		scheme->hang_up(e->state);
	free(e);
	return state;
}

void
session_put(struct session *s, const struct log_scheme *scheme,
    const u_char signer[LARCH_ID_LEN], void *state)
{
	struct session_entry *e = xcalloc(1, sizeof(*e));
	void *old;

	if ((old = session_take(s, scheme, signer)) != NULL)
		scheme->hang_up(old);
	e->next = s->first;
	e->scheme = scheme;
	memcpy(e->signer, signer, sizeof(e->signer));
	e->state = state;
	s->first = e;
}

void
session_set_lease(struct session *s, struct session_lease *lease)
{
	if (s->lease != NULL)
		s->lease->release(s->lease);
	s->lease = lease;
}

int
session_check_lease(struct session *s, uint64_t now)
{
	if (s->lease != NULL && now >= s->lease->until)
		session_set_lease(s, NULL);
	return s->lease != NULL;
}

void
session_clear(struct session *s)
{
	struct session_entry *e;

	session_set_lease(s, NULL);
	while ((e = s->first) != NULL) {
		s->first = e->next;
		e->scheme->hang_up(e->state);
		free(e);
	}
}
