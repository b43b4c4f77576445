/* SPDX-License-Identifier: ISC */
/* Keeps the keys of each recovery code that a survey knows. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/memory.h"
#include "larch/device/survey-keys.h"
#include "larch/owner/older.h"
#include "larch/owner/watch.h"

const struct larch_owner *
larch_survey_owner(const struct larch_survey *s,
    const u_char key[LARCH_PUBLIC_LEN])
{
	size_t i;

	for (i = 0; i < s->nowners; i++) {
		if (memcmp(s->owners[i].key.public, key, LARCH_PUBLIC_LEN) == 0)
			return &s->owners[i];
	}
	return NULL;
}

void
larch_survey_keys_clear(struct larch_survey *s)
{
	freezero(s->owners, s->nowners * sizeof(*s->owners));
	freezero(s->secrets, s->nowners * sizeof(*s->secrets));
	s->owners = NULL;
	s->secrets = NULL;
	s->nowners = 0;
}

/* Makes new arrays with this code first or last, and with no code twice. */
static int
insert(struct larch_survey *s, const struct larch_recovery *code, int first)
{
	size_t i, count = first, room = s->nowners + 1;
	struct larch_owner *owners = larch_memory_calloc(room, sizeof(*owners));
	u_char (*secrets)[LARCH_SECRET_LEN] =
	    larch_memory_calloc(room, sizeof(*secrets));

	if (owners == NULL || secrets == NULL) {
		free(owners);
		free(secrets);
		return larch_fail(s->notice, "Out of memory.");
	}
	for (i = 0; i < s->nowners; i++) {
		if (timingsafe_bcmp(s->secrets[i], code->secret,
		    LARCH_SECRET_LEN) == 0)
			continue;
		owners[count] = s->owners[i];
		memcpy(secrets[count++], s->secrets[i], LARCH_SECRET_LEN);
	}
	i = first ? 0 : count++;
	if (s->watch != NULL)
		larch_watch_keys(&owners[i], s->watch);
	else
		larch_owner_derive(&owners[i], code);
	memcpy(secrets[i], code->secret, LARCH_SECRET_LEN);
	larch_survey_keys_clear(s);
	s->owners = owners;
	s->secrets = secrets;
	s->nowners = count;
	return 0;
}

static int
is_first(const struct larch_survey *s, const struct larch_recovery *code)
{
	return s->nowners != 0 &&
	    timingsafe_bcmp(s->secrets[0], code->secret, LARCH_SECRET_LEN) == 0;
}

int
larch_survey_keys_start(struct larch_survey *s)
{
	return s->code == NULL || is_first(s, s->code) ? 0 :
	    insert(s, s->code, 1);
}

int
larch_survey_add_code(struct larch_survey *s, const struct larch_recovery *code)
{
	if (memcmp(code->first_log, s->code->first_log, LARCH_HASH_LEN) != 0)
		return larch_fail(s->notice, "That recovery code is of another "
		    "account.");
	if (!is_first(s, code) && insert(s, code, 0) != 0)
		return -1;
	return larch_survey_keys_learn(s);
}

/* A ledger has its newest epoch first, so one pass follows each whole chain. */
int
larch_survey_keys_learn(struct larch_survey *s)
{
	const struct larch_owner *owner;
	const struct larch_epoch *e;
	struct larch_recovery code;
	int r = 0;

	for (e = s->ledger.epochs; r == 0 && e != NULL; e = e->next) {
		if (e->source == NULL ||
		    (owner = larch_survey_owner(s, e->key)) == NULL ||
		    larch_survey_owner(s, e->source->key) != NULL)
			continue;
		code = *s->code;
		memcpy(code.secret, s->secrets[owner - s->owners],
		    sizeof(code.secret));
		if (larch_older_open(&code, e->list) == 0 &&
		    !is_first(s, &code))
			r = insert(s, &code, 0);
	}
	explicit_bzero(&code, sizeof(code));
	return r;
}
