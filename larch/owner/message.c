/* SPDX-License-Identifier: ISC */
/* The formats of the routes that carry an account's documents. */

#include "includes.h"

#include <stdlib.h>

#include "sshbuf.h"

#include "larch/owner/message.h"
#include "larch/owner/succession.h"

/* A list of one device is the largest document that enrolment carries. */
#define MAX_ENROLMENT_DOCUMENT	4096

/* A string of at most "room" bytes, which it then takes from that room. */
static void
code_document(struct larch_codec *c, struct sshbuf **document, uint32_t *room)
{
	uint32_t len = c->writing ? sshbuf_len(*document) : 0;
	u_char *p;

	larch_codec_range(c, &len, 1, *room);
	if (c->error != 0)
		return;
	*room -= len;
	if (c->writing)
		c->error = sshbuf_putb(c->buf, *document);
	else if (len > sshbuf_len(c->buf))
		c->error = SSH_ERR_MESSAGE_INCOMPLETE;
	else if ((*document = sshbuf_new()) == NULL)
		c->error = SSH_ERR_ALLOC_FAIL;
	else if ((c->error = sshbuf_reserve(*document, len, &p)) == 0)
		larch_codec_bytes(c, p, len);
}

static void
code_bundle(struct larch_codec *c, struct larch_bundle *b, uint32_t max)
{
	uint32_t i, room = LARCH_MAX_DOCUMENT;

	b->documents = larch_codec_array(c, b->documents, &b->count, max,
	    sizeof(*b->documents));
	for (i = 0; c->error == 0 && i < b->count; i++)
		code_document(c, &b->documents[i], &room);
}

static void
release_bundle(struct larch_bundle *b)
{
	uint32_t i;

	for (i = 0; i < b->count; i++)
		sshbuf_free(b->documents[i]);
	free(b->documents);
}

static void
code_sealed_key(struct larch_codec *c, struct larch_sealed_key *key)
{
	larch_codec_range(c, &key->len, 0, sizeof(key->bytes));
	larch_codec_bytes(c, key->bytes, key->len);
}

static void
code_log_ids(struct larch_codec *c, struct larch_log_ids *ids)
{
	uint32_t i;

	larch_codec_range(c, &ids->count, 0, LARCH_MAX_LOGS);
	larch_codec_require(c, ids->count == 0 || ids->count % 2 == 1);
	for (i = 0; c->error == 0 && i < ids->count; i++) {
		larch_codec_fixed(c, ids->id[i]);
		larch_codec_require(c,
		    larch_log_ids_find(ids, ids->id[i]) == (int)i);
	}
}

static void
token_request(struct larch_codec *c, struct larch_request *req)
{
	struct larch_token *t = larch_token_of(req);
	uint32_t room = MAX_ENROLMENT_DOCUMENT;
	uint32_t statements = t->statement != NULL;

	larch_codec_fixed(c, t->token);
	code_log_ids(c, &t->logs);
	larch_codec_range(c, &statements, 0, 1);
	if (statements != 0)
		code_document(c, &t->statement, &room);
}

static void
token_release(struct larch_request *req)
{
	sshbuf_free(larch_token_of(req)->statement);
}

LARCH_REQUEST_FORMAT(token) = { token_request, token_release };

static void
introduction_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, larch_introduction_of(req)->token);
}

LARCH_REQUEST_FORMAT(introduction) = { introduction_request, NULL };

static void
absence_reply(struct larch_codec *c, struct larch_reply *rep)
{
	larch_codec_fixed(c, *larch_absence_of(rep));
}

LARCH_REPLY_FORMAT(absence) = { absence_reply, NULL };

static void
admission_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_admission *a = larch_admission_of(rep);

	larch_codec_fixed(c, a->share);
	larch_codec_fixed(c, a->device);
	code_sealed_key(c, &a->key);
}

LARCH_REPLY_FORMAT(admission) = { admission_reply, NULL };

static void
confirmation_request(struct larch_codec *c, struct larch_request *req)
{
	uint32_t room = MAX_ENROLMENT_DOCUMENT;

	code_document(c, &larch_confirmation_of(req)->document, &room);
}

static void
confirmation_release(struct larch_request *req)
{
	sshbuf_free(larch_confirmation_of(req)->document);
}

LARCH_REQUEST_FORMAT(confirmation) = {
	confirmation_request, confirmation_release
};

static void
replace_request(struct larch_codec *c, struct larch_request *req)
{
	uint32_t room = MAX_ENROLMENT_DOCUMENT;

	code_document(c, &larch_replace_of(req)->document, &room);
	larch_codec_shift(c, &larch_replace_of(req)->shift);
}

static void
replace_release(struct larch_request *req)
{
	sshbuf_free(larch_replace_of(req)->document);
}

LARCH_REQUEST_FORMAT(replace) = { replace_request, replace_release };

static void
invitation_request(struct larch_codec *c, struct larch_request *req)
{
	struct larch_invite_request *invite = larch_invite_request_of(req);
	uint32_t room = MAX_ENROLMENT_DOCUMENT;

	code_document(c, &invite->statement, &room);
	code_sealed_key(c, &invite->key);
}

static void
invitation_release(struct larch_request *req)
{
	sshbuf_free(larch_invite_request_of(req)->statement);
}

LARCH_REQUEST_FORMAT(invitation) = { invitation_request, invitation_release };

static void
offer_request(struct larch_codec *c, struct larch_request *req)
{
	struct larch_offer *offer = larch_offer_of(req);

	code_bundle(c, &offer->bundle, LARCH_MAX_OFFER);
	larch_codec_u32(c, &offer->skip);
	larch_codec_fixed(c, offer->challenge);
}

static void
offer_release(struct larch_request *req)
{
	release_bundle(&larch_offer_of(req)->bundle);
}

LARCH_REQUEST_FORMAT(offer) = { offer_request, offer_release };

static void
report_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_report *report = larch_report_of(rep);
	uint32_t i;

	larch_codec_standing(c, &report->standing);
	report->verdicts = larch_codec_array(c, report->verdicts,
	    &report->nverdicts, LARCH_MAX_OFFER, sizeof(*report->verdicts));
	for (i = 0; i < report->nverdicts; i++)
		larch_codec_text(c, report->verdicts[i].text,
		    sizeof(report->verdicts[i].text));
	code_bundle(c, &report->page, LARCH_MAX_PAGE);
}

static void
report_release(struct larch_reply *rep)
{
	struct larch_report *report = larch_report_of(rep);

	larch_standing_clear(&report->standing);
	free(report->verdicts);
	release_bundle(&report->page);
}

LARCH_REPLY_FORMAT(report) = { report_reply, report_release };

static void
roster_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_roster *roster = larch_roster_of(rep);
	uint32_t i;

	roster->devices = larch_codec_array(c, roster->devices, &rep->count,
	    LARCH_MAX_DEVICES, sizeof(*roster->devices));
	if (!c->writing && rep->count != 0 && (roster->shares =
	    calloc(rep->count, sizeof(*roster->shares))) == NULL)
		c->error = SSH_ERR_ALLOC_FAIL;
	for (i = 0; c->error == 0 && i < rep->count; i++) {
		larch_codec_device_info(c, &roster->devices[i]);
		larch_codec_fixed(c, roster->shares[i]);
	}
}

static void
roster_release(struct larch_reply *rep)
{
	free(larch_roster_of(rep)->devices);
	free(larch_roster_of(rep)->shares);
}

LARCH_REPLY_FORMAT(roster) = { roster_reply, roster_release };
