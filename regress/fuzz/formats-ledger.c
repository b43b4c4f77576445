/* SPDX-License-Identifier: ISC */
/* Fuzzes an account's documents, and the log's report on them. */

#include "includes.h"

#include "regress/fuzz/formats.h"

#include "larch/owner/message.h"

static struct larch_key key;	/* it is the owner, the log and each device */
static u_char log_id[LARCH_HASH_LEN];

/* No standing may be made that its own reader would refuse. */
static struct sshbuf *
report_on(const struct larch_ledger *l)
{
	struct larch_reply rep = { .route = LARCH_DOCUMENTS };
	struct larch_report *report = larch_report_of(&rep);
	struct larch_keeper k = { .ledger = l, .log = log_id };
	struct larch_verdict verdict = { "no" };
	struct sshbuf *b = fuzz_buffer();

	OK(larch_standing_make(&report->standing, &k, log_id, log_id, &key));
	report->verdicts = &verdict;
	report->nverdicts = 1;
	if (l->count != 0)
		report->page = (struct larch_bundle){
		    1, &l->documents[l->count - 1]->bytes };
	OK(larch_reply_put(b, &rep));
	larch_standing_clear(&report->standing);
	return b;
}

int
run_report(struct sshbuf *in)
{
	struct sshbuf *original = fuzz_copy(in), *again = fuzz_buffer();
	struct larch_reply rep;
	int r;

	if ((r = larch_reply_get(in, LARCH_DOCUMENTS, &rep)) != 0)
		return r;
	OK(larch_reply_put(again, &rep));
	REQUIRE(fuzz_equal(again, original));
	larch_reply_clear(&rep);
	return 0;
}

/* A draft carries all that its epoch holds, so the log must take it. */
static void
check_draft(const struct larch_ledger *l)
{
	struct larch_document draft, *parsed;
	struct sshbuf *b = fuzz_buffer();

	OK(larch_change_draft(&draft, l, l->current, NULL));
	OK(larch_document_sign(b, &draft, &key, &key));
	larch_change_draft_free(&draft);
	OK(larch_document_parse(&parsed, sshbuf_ptr(b), sshbuf_len(b)));
	REQUIRE(larch_change_carry_fault(l->current, &parsed->list) == NULL);
	larch_document_free(parsed);
}

/*
 * Each message is a document. Its signatures are taken on trust, and a byte
 * before it says which earlier document's id is its epoch, since a change to a
 * list would otherwise cut off all that follows.
 */
int
run_ledger(struct sshbuf *in)
{
	struct larch_ledger l = { 0 };
	struct larch_keeper k = { .ledger = &l, .log = log_id };
	struct larch_document *d;
	struct sshbuf *m, *b;
	u_int epoch;
	int r = 0;

	larch_key_from_seed(&key, (const u_char [LARCH_SEED_LEN]){ 1 });
	larch_log_id(key.public, log_id);
	while ((m = fuzz_message(in)) != NULL) {
		epoch = fuzz_byte(m);
		OK(sshbuf_putb(b = fuzz_buffer(), m));
		if (epoch < l.count && sshbuf_len(b) >= 8 + LARCH_HASH_LEN)
			memcpy(sshbuf_mutable_ptr(b) + 8,
			    l.documents[epoch]->id, LARCH_HASH_LEN);
		if (larch_document_parse(&d, sshbuf_ptr(b),
		    sshbuf_len(b)) != 0 ||
		    larch_ledger_find(&l, d->id) != NULL ||
		    larch_change_fault(&k, d, LARCH_FROM_OWNER) != NULL ||
		    larch_ledger_reload(&l, sshbuf_ptr(b), sshbuf_len(b)) != 0)
			r = -1;
		larch_document_free(d);
	}
	if (l.current != NULL)
		check_draft(&l);
	OK(run_report(report_on(&l)));
	larch_ledger_clear(&l);
	return r;
}

static void
seed_document(struct sshbuf *all, struct larch_ledger *l,
    struct larch_document *d, int signers)
{
	struct sshbuf *m = fuzz_buffer();

	if (l->current != NULL)
		memcpy(d->epoch, l->current->list->id, sizeof(d->epoch));
	OK(sshbuf_put_u8(m, 0));
	OK(larch_document_sign(m, d, &key, signers == 2 ? &key : NULL));
	OK(larch_ledger_add(l, sshbuf_ptr(m) + 1, sshbuf_len(m) - 1, NULL));
	fuzz_put_message(all, m);
}

/* One document of each type. */
static struct sshbuf *
history(struct larch_ledger *l)
{
	struct larch_member member = { .flags = LARCH_MEMBER_KEYS };
	struct larch_document d = { .type = LARCH_DOC_LIST, .list = {
	    .number = 1, .logs = { 1, { { .url = "https://log.invalid" } } },
	    .count = 1, .members = &member
	} };
	struct sshbuf *all = fuzz_buffer();
	enum larch_document_type type;

	larch_key_from_seed(&key, (const u_char [LARCH_SEED_LEN]){ 1 });
	larch_log_id(key.public, log_id);
	memcpy(d.list.logs.log[0].id, log_id, sizeof(log_id));
	memcpy(d.list.first_log, log_id, sizeof(log_id));
	seed_document(all, l, &d, 2);
	for (type = LARCH_DOC_INVITE; type <= LARCH_DOC_OPEN; type++) {
		memset(&d, 0, sizeof(d));
		if ((d.type = type) == LARCH_DOC_INVITE) {
			memcpy(d.invite.key, key.public, sizeof(key.public));
			d.invite.ntokens = 1;
		} else if (type == LARCH_DOC_UPGRADE)
			d.upgrade = (struct larch_vouches){ 1, &log_id };
		else if (type == LARCH_DOC_LIMIT)
			d.limit.counter = 1;
		seed_document(all, l, &d, type == LARCH_DOC_JOIN ? 2 : 1);
	}
	OK(larch_change_draft(&d, l, l->current, NULL));
	seed_document(all, l, &d, 2);
	larch_change_draft_free(&d);
	d = (struct larch_document){ .type = LARCH_DOC_SWITCH };
	memcpy(d.to.list, l->epochs->list->id, sizeof(d.to.list));
	d.to.count = 1;
	larch_acknowledgement_make(d.to.acknowledgements, d.to.list, NULL,
	    &key);
	seed_document(all, l, &d, 2);
	return all;
}

void
seed_ledger(void)
{
	struct larch_ledger l = { 0 };

	fuzz_seed(history(&l));
	larch_ledger_clear(&l);
}

void
seed_report(void)
{
	struct larch_ledger l = { 0 };

	history(&l);
	fuzz_seed(report_on(&l));
	larch_ledger_clear(&l);
}
