/* SPDX-License-Identifier: ISC */
/* Opens a device's records, and finds the name of each one's key. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/subject.h"
#include "larch/device/usage.h"
#include "larch/record/point.h"

struct larch_subject *
larch_subject_find(struct larch_subject *s, const u_char id[LARCH_ID_LEN])
{
	while (s != NULL && memcmp(s->archive.device, id, LARCH_ID_LEN) != 0)
		s = s->next;
	return s;
}

struct larch_subject *
larch_subject_get(struct larch_subject **list, const u_char id[LARCH_ID_LEN],
    const u_char *key)
{
	struct larch_subject *s;

	if ((s = larch_subject_find(*list, id)) == NULL) {
		while (*list != NULL)
			list = &(*list)->next;
		if ((s = *list = calloc(1, sizeof(*s))) == NULL)
			return NULL;
		memcpy(s->archive.device, id, LARCH_ID_LEN);
	}
	if (!s->readable && key != NULL)
		s->readable = larch_archive_init(&s->archive, key, id) == 0;
	return s;
}

static void
name_dealt(const struct larch_subject *s, struct larch_entry *e)
{
	const struct larch_known_name *known;

	if (larch_record_crypt(s->archive.key, e->record->dealt.nonce,
	    e->record->dealt.name, e->name_hash) != 0)
		return;
	e->hashed = 1;
	if ((known = larch_catalog_name(&s->catalog, e->name_hash)) == NULL)
		return;
	e->name = known->name;
	e->credential = known->credential;
	if (known->key != NULL)
		e->fingerprint = known->key->fingerprint;
}

static void
name_live(const struct larch_subject *s, struct larch_entry *e)
{
	const struct larch_known_key *known;
	u_char public[LARCH_POINT_LEN];

	if (larch_record_public_key(public, e->record, s->archive.key,
	    s->share) != 0 ||
	    (known = larch_catalog_key(&s->catalog, public)) == NULL)
		return;
	e->name = known->entry.name;
	e->credential = known->credential;
	e->fingerprint = known->fingerprint;
	if ((e->hashed = e->credential->name_hash != NULL))
		e->credential->name_hash(e->name, e->name_hash);
}

void
larch_subject_open(const struct larch_subject *s,
    const struct larch_record *record, struct larch_entry *e)
{
	*e = (struct larch_entry){
		.device = s->archive.device, .record = record
	};
	if (s->readable) {
		if (record->kind == LARCH_RECORD_LIVE)
			name_live(s, e);
		else
			name_dealt(s, e);
		e->intact = larch_note_open(&s->archive, record, &e->note) == 0;
	}
	if (s->device != NULL)
		e->origin = larch_device_sent(s->device, record) ?
		    LARCH_ORIGIN_OURS : LARCH_ORIGIN_FOREIGN;
}

void
larch_subjects_free(struct larch_subject **list)
{
	struct larch_subject *s;

	while ((s = *list) != NULL) {
		*list = s->next;
		larch_catalog_clear(&s->catalog);
		larch_seen_clear(&s->shown);
		larch_seen_clear(&s->ciphertexts);
		freezero(s, sizeof(*s));
	}
}
