/* SPDX-License-Identifier: ISC */
/* Reads a log's documents and its standing, and offers it documents. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/device/clock.h"
#include "larch/device/mirror.h"
#include "larch/owner/message.h"

/* As "skip", this asks for no page. */
#define NO_PAGE		LARCH_MAX_DOCUMENTS

static void
note_fault(struct larch_mirror *m, const char *fault)
{
	if (m->fault == NULL)
		m->fault = fault;
}

static int
refused(struct larch_mirror *m, const struct larch_reply *rep)
{
	m->refusal = rep->error;
	if (rep->error != LARCH_ERR_NOT_FOUND)
		return larch_refused(m->client, rep);
	return larch_fail(m->client->notice, "The log at %s is too old for "
	    "this command. Ask its operator to upgrade larchd. Until then, an "
	    "ssh-larch as old as the log can still revoke a device.",
	    m->client->log->url);
}

/* On success the standing is the log's own and fresh. Clear the reply then. */
static int
exchange(struct larch_mirror *m, const struct larch_bundle *bundle,
    uint32_t skip, struct larch_reply *rep)
{
	struct larch_request req = {
		.route = m->as_owner ? LARCH_OWNER_DOCUMENTS : LARCH_DOCUMENTS
	};
	struct larch_offer *offer = larch_offer_of(&req);
	const struct larch_report *report = larch_report_of(rep);
	struct larch_client *c = m->client;
	u_char asker[LARCH_ID_LEN];

	m->refusal = LARCH_OK;
	if (c->deadline != 0 && larch_now_ms() >= c->deadline) {
		c->unreachable = 1;
		return larch_fail(c->notice, "The log at %s did not show its "
		    "documents in time. Ask its operator.", c->log->url);
	}
	offer->bundle = *bundle;
	offer->skip = skip;
	randombytes_buf(offer->challenge, sizeof(offer->challenge));
	if (larch_exchange(c, &req, rep) != 0)
		return -1;
	if (rep->error != LARCH_OK)
		return refused(m, rep);
	larch_key_id(c->key->public, asker);
	if (report->nverdicts == bundle->count &&
	    larch_standing_verify(&report->standing, asker, offer->challenge,
	    c->log->id) == 0)
		return 0;
	larch_reply_clear(rep);
	return larch_fail(c->notice, "The log at %s gave an answer that it did "
	    "not sign for this request, so nothing is confirmed. Try again, "
	    "and tell its operator.", c->log->url);
}

static void
take_page(struct larch_mirror *m, const struct larch_bundle *page)
{
	const struct larch_document *added;
	uint32_t i;

	for (i = 0; i < page->count; i++, m->read++) {
		if (larch_ledger_add(&m->ledger, sshbuf_ptr(page->documents[i]),
		    sshbuf_len(page->documents[i]), &added) != 0)
			note_fault(m, m->ledger.fault);
		else if (added == NULL)
			note_fault(m, "it gives one document twice");
	}
}

/* The standing must name just the ledger's epochs, each in its true state. */
static void
check_standing(struct larch_mirror *m)
{
	const struct larch_epoch *e = m->ledger.epochs;

	if (m->read != m->standing.documents)
		note_fault(m, "it holds back documents, or miscounts them");
	if (m->standing.nepochs > (e == NULL ? 0 : e->index + 1))
		note_fault(m, "it obeys a list that it does not show");
	if (!larch_standing_fits(&m->standing, &m->ledger, m->client->log->id))
		note_fault(m, "it does not obey a list or a switch");
}

int
larch_mirror_update(struct larch_mirror *m)
{
	const struct larch_bundle nothing = { 0 };
	struct larch_reply rep;
	struct larch_report *report = larch_report_of(&rep);
	int restarted = 0, more;

	do {
		if (exchange(m, &nothing, m->read, &rep) != 0)
			return -1;
		/* After a restore, the documents may be in another order. */
		if (m->read != 0 && !restarted &&
		    memcmp(m->standing.restore, report->standing.restore,
		    sizeof(m->standing.restore)) != 0) {
			larch_mirror_clear(m);
			restarted = more = 1;
		} else {
			larch_standing_clear(&m->standing);
			m->standing = report->standing;
			memset(&report->standing, 0, sizeof(report->standing));
			take_page(m, &report->page);
			more = report->page.count != 0 &&
			    m->read < m->standing.documents;
		}
		larch_reply_clear(&rep);
	} while (more);
	check_standing(m);
	return 0;
}

int
larch_mirror_offer(struct larch_mirror *m, const struct sshbuf *document)
{
	struct sshbuf *borrowed = (struct sshbuf *)document;
	const struct larch_bundle one = { 1, &borrowed };
	struct larch_reply rep;
	char *why, *p;
	int r = 0;

	if (exchange(m, &one, NO_PAGE, &rep) != 0)
		return -1;
	why = larch_report_of(&rep)->verdicts[0].text;
	for (p = why; *p != '\0'; p++) {
		if ((u_char)*p < ' ' || (u_char)*p > '~' || *p == '"')
			*p = '\'';
	}
	if (*why != '\0')
		r = larch_fail(m->client->notice, "The log at %s refused that "
		    "(it says \"%s\").", m->client->log->url, why);
	larch_reply_clear(&rep);
	return r;
}

/* A log applies a revoked device's offer, though it refuses to answer. */
static int
send_bundle(struct larch_mirror *m, struct larch_bundle *bundle)
{
	struct larch_notice before = *m->client->notice;
	struct larch_reply rep;

	if (exchange(m, bundle, NO_PAGE, &rep) == 0)
		larch_reply_clear(&rep);
	else if (m->refusal != LARCH_ERR_REVOKED)
		return -1;
	*m->client->notice = before;
	bundle->count = 0;
	return 0;
}

int
larch_mirror_carry(struct larch_mirror *m, const struct larch_load *load)
{
	struct sshbuf *documents[LARCH_MAX_OFFER], *bytes;
	struct larch_bundle bundle = { 0, documents };
	size_t size = 0;
	uint32_t i;

	for (i = 0; i < load->count; i++) {
		bytes = load->documents[i]->bytes;
		if (bundle.count == LARCH_MAX_OFFER ||
		    size + sshbuf_len(bytes) > LARCH_MAX_DOCUMENT) {
			if (send_bundle(m, &bundle) != 0)
				return -1;
			size = 0;
		}
		documents[bundle.count++] = bytes;
		size += sshbuf_len(bytes);
	}
	return bundle.count == 0 ? 0 : send_bundle(m, &bundle);
}

void
larch_mirror_clear(struct larch_mirror *m)
{
	larch_ledger_clear(&m->ledger);
	larch_standing_clear(&m->standing);
	m->read = 0;
	m->fault = NULL;
}
