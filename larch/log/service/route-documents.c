/* SPDX-License-Identifier: ISC */
/* Takes the documents that are offered, and answers with the standing. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "log.h"
#include "misc.h"
#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/log/service/rate.h"
#include "larch/log/service/stops.h"
#include "larch/owner/message.h"

/* What each piece of work costs the signer, in requests. */
#define OFFER_COST		8
#define EPOCHS_A_REQUEST	4

/* An offer whose documents have cost this much has the rest put off. */
#define MAX_OFFER_COST		4096

/* A page ends here, unless its first document alone is larger. */
#define PAGE_BYTES		(64 * 1024)

static int
find_stops(struct call *c, const struct account *a)
{
	return stops_find(c, a, &larch_report_of(&c->reply)->standing);
}

/*
 * A restore leaves the nonce to be drawn when it is first asked for. So even a
 * backup that is merely copied into place twice never repeats one.
 */
static int
lacks_nonce(const struct account_row *row)
{
	return row->restored != 0 &&
	    sodium_is_zero(row->restore, sizeof(row->restore));
}

static int
take_one(struct call *c, struct account *a, const struct sshbuf *bytes,
    struct larch_verdict *verdict)
{
	struct larch_document *d;
	const char *fault;
	int r;

	if (c->cost > MAX_OFFER_COST)
		fault = "the offer is too much work; send the rest again";
	else if ((r = larch_document_parse(&d, sshbuf_ptr(bytes),
	    sshbuf_len(bytes))) != 0)
		fault = r == LARCH_E_VERSION ? "the document is of a later "
		    "release; upgrade larchd" : "the document is malformed";
	else if ((r = account_offer(c, a, d, &fault)) != 0)
		return r;
	c->cost += OFFER_COST;
	if (fault != NULL)
		strlcpy(verdict->text, fault, sizeof(verdict->text));
	return 0;
}

/* An offer of nothing new writes too, so that it waits for the disk. */
static int
take_offer(struct call *c, struct account *a)
{
	const struct larch_bundle *b = &larch_offer_of(&c->request)->bundle;
	struct larch_report *report = larch_report_of(&c->reply);
	uint32_t i;
	int r = 0;

	report->verdicts = xcalloc(b->count + 1, sizeof(*report->verdicts));
	report->nverdicts = b->count;
	for (i = 0; r == 0 && i < b->count; i++)
		r = take_one(c, a, b->documents[i], &report->verdicts[i]);
	if (lacks_nonce(&a->row))
		randombytes_buf(a->row.restore, sizeof(a->row.restore));
	if (r != 0 || (r = store_account_save(c->store, &a->row)) != 0)
		return r;
	return find_stops(c, a);
}

/* Sets "done" unless the account needs a write after all. */
static int
only_read(struct call *c, struct account *a, int *done)
{
	int r;

	/* A log that has gone back in time must not vouch for what it holds. */
	if ((r = store_check(c->store)) != 0)
		return r;
	if ((r = db_begin(c->store->db, DB_SNAPSHOT)) == 0 &&
	    (r = call_authenticate(c, 0)) == 0 &&
	    (r = account_load(c, a)) == 0 && (*done = !lacks_nonce(&a->row)))
		r = find_stops(c, a);
	return db_end(c->store->db, r);
}

static void
fill_page(struct larch_bundle *page, const struct larch_ledger *l,
    uint32_t skip)
{
	const struct sshbuf *bytes;
	struct sshbuf *copy;
	size_t size = 0;
	uint32_t i;

	page->documents = xcalloc(LARCH_MAX_PAGE, sizeof(*page->documents));
	for (i = skip; i < l->count && page->count < LARCH_MAX_PAGE; i++) {
		bytes = l->documents[i]->bytes;
		if ((size += sshbuf_len(bytes)) > PAGE_BYTES && i > skip)
			break;
		if ((copy = sshbuf_new()) == NULL ||
		    sshbuf_putb(copy, bytes) != 0)
			fatal_f("out of memory");
		page->documents[page->count++] = copy;
	}
}

static int
refuse_revoked(struct call *c)
{
	return call_refuse(c, LARCH_ERR_REVOKED,
	    "its owner has revoked this device");
}

/*
 * An account can have many more revoked devices than active ones. So they all
 * share one small budget for carrying documents.
 */
static int
may_carry(struct call *c)
{
	u_char account[LARCH_ID_LEN] = { 0 };

	put_u64(account, c->device.account);
	return rate_allow(c->service->bad_proofs, account, 1);
}

static int
report(struct call *c, const struct account *a)
{
	const struct larch_offer *offer = larch_offer_of(&c->request);
	struct larch_report *out = larch_report_of(&c->reply);
	const struct larch_keeper k = store_keeper(c->store, a);
	struct larch_standing *s = &out->standing;
	int r;

	if (c->device.info.flags & LARCH_DEVICE_REVOKED)
		return refuse_revoked(c);
	s->locked = a->row.locked != 0;
	s->restored = a->row.restored;
	memcpy(s->restore, a->row.restore, sizeof(s->restore));
	if ((r = larch_standing_make(s, &k, c->request.signer,
	    offer->challenge, &c->store->keyring->identity)) != 0)
		return db_fail(c->store->db, r, "standing: %s", larch_err(r));
	c->cost += s->nepochs / EPOCHS_A_REQUEST;
	fill_page(&out->page, &a->ledger, offer->skip);
	return 0;
}

static int
route_documents(struct call *c)
{
	uint32_t offered = larch_offer_of(&c->request)->bundle.count;
	struct account a = { 0 };
	int r, done = 0;

	if (offered != 0 && (r = call_require_no_watcher(c)) != 0)
		return r;
	if (offered != 0 && (c->device.info.flags & LARCH_DEVICE_ENROLLING))
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "this device has not finished enrolling");
	if ((c->device.info.flags & LARCH_DEVICE_REVOKED) &&
	    (offered == 0 || !may_carry(c)))
		return refuse_revoked(c);
	r = offered == 0 ? only_read(c, &a, &done) : account_load(c, &a);
	if (r == 0 && !done)
		r = account_change(c, &a, take_offer);
	if (r == 0)
		r = report(c, &a);
	account_clear(&a);
	return r;
}

/* A revoked device may hold the only copy of a document that stops another. */
ROUTE_HANDLER(DOCUMENTS) = {
	.flags = ROUTE_IF_ENROLLING | ROUTE_IF_SUSPENDED | ROUTE_IF_REVOKED,
	.run = route_documents,
};

ROUTE_HANDLER(OWNER_DOCUMENTS) = {
	.flags = ROUTE_IF_SUSPENDED | ROUTE_IF_WATCHING,
	.run = route_documents,
};
