/* SPDX-License-Identifier: ISC */
/* Fuzzes an account's documents, and the log's report on them. */

#include "includes.h"

#include <stdio.h>

#include "regress/fuzz/formats.h"

#include "larch/owner/message.h"

#define LOGS		3
#define MAX_HOLDINGS	64

/* The first is the owner, each device, and the log that is being fuzzed. */
static struct larch_key keys[LOGS];
static struct larch_logs logs;
static struct larch_holding holdings[MAX_HOLDINGS];
static struct larch_keeper keeper;

static void
start(struct larch_ledger *l)
{
	u_char seed[LARCH_SEED_LEN] = { 0 };

	for (; logs.count < LOGS; logs.count++) {
		seed[0] = logs.count + 1;
		larch_key_from_seed(&keys[logs.count], seed);
		larch_log_id(keys[logs.count].public, logs.log[logs.count].id);
		snprintf(logs.log[logs.count].url, sizeof(logs.log->url),
		    "https://%u.invalid", logs.count);
	}
	keeper = (struct larch_keeper){
		.ledger = l, .log = logs.log[0].id, .holdings = holdings
	};
}

/* No standing may be made that its own reader would refuse. */
static struct sshbuf *
report_on(const struct larch_ledger *l)
{
	struct larch_reply rep = { .route = LARCH_DOCUMENTS };
	struct larch_report *report = larch_report_of(&rep);
	struct larch_verdict verdict = { "no" };
	struct sshbuf *b = fuzz_buffer();

	OK(larch_standing_make(&report->standing, &keeper, keeper.log,
	    keeper.log, keys));
	REQUIRE(larch_standing_fits(&report->standing, l, keeper.log));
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

/* A draft carries all that its epoch holds, so a log must deal for it. */
static void
check_draft(const struct larch_ledger *l)
{
	struct larch_document d;
	struct larch_member *m;
	struct sshbuf *b = fuzz_buffer();

	OK(larch_change_draft(&d, l, l->current, l->current));
	for (m = d.list.members; m < d.list.members + d.list.count; m++) {
		if (d.list.logs.count > 1 && !(m->flags & LARCH_MEMBER_KEYS))
			m->flags |= LARCH_MEMBER_REVOKED;
	}
	REQUIRE(larch_change_carry_fault(l->current, &d.list) == NULL);
	OK(larch_document_sign(b, &d, keys, keys));
	larch_change_draft_free(&d);
}

/* Its lineage must be all that an empty ledger needs to take an epoch. */
static void
check_lineage(const struct larch_ledger *l, const struct larch_epoch *e)
{
	const struct larch_document **lineage;
	struct larch_ledger copy = { 0 };
	uint32_t i, count;

	OK(larch_ledger_lineage(l, e, &lineage, &count));
	for (i = 0; i < count; i++)
		OK(larch_ledger_copy(&copy, lineage[i], NULL));
	REQUIRE(larch_ledger_epoch(&copy, e->list->id) != NULL);
	larch_ledger_clear(&copy);
	free(lineage);
}

/*
 * Erases what must go, and takes the shares of each pending epoch if "deal" is
 * set. An epoch that has once been gone must stay so.
 */
static void
follow(u_char gone[LARCH_MAX_EPOCHS], int deal)
{
	const struct larch_epoch *e;
	enum larch_epoch_state state;
	struct larch_holding *h;

	for (e = keeper.ledger->epochs; e != NULL; e = e->next) {
		state = larch_epoch_state(&keeper, e);
		REQUIRE(larch_state_is_gone(state) || !gone[e->index]);
		gone[e->index] = larch_state_is_gone(state);
		for (h = holdings; h < holdings + keeper.nholdings; h++) {
			if (memcmp(h->list, e->list->id, sizeof(h->list)) == 0)
				h->erased |= state == LARCH_EPOCH_ERASED;
		}
		if (deal && state == LARCH_EPOCH_PENDING &&
		    keeper.nholdings < MAX_HOLDINGS) {
			memset(h, 0, sizeof(*h));
			memcpy(h->list, e->list->id, sizeof(h->list));
			keeper.nholdings++;
		}
	}
}

/*
 * Each message is a document, and its signatures are taken on trust. A byte
 * comes before it. Its top bit holds back the dealing. The rest says which
 * earlier document's id is its epoch, since a change to a list would otherwise
 * cut off all that follows.
 */
int
run_ledger(struct sshbuf *in)
{
	u_char gone[LARCH_MAX_EPOCHS] = { 0 };
	struct larch_ledger l = { 0 };
	struct larch_document *d;
	struct sshbuf *m, *b;
	u_int choice;
	int r = 0;

	start(&l);
	while ((m = fuzz_message(in)) != NULL) {
		choice = fuzz_byte(m);
		OK(sshbuf_putb(b = fuzz_buffer(), m));
		if (choice % 128 < l.count &&
		    sshbuf_len(b) >= 8 + LARCH_HASH_LEN)
			memcpy(sshbuf_mutable_ptr(b) + 8,
			    l.documents[choice % 128]->id, LARCH_HASH_LEN);
		if (larch_document_parse(&d, sshbuf_ptr(b),
		    sshbuf_len(b)) != 0 ||
		    larch_ledger_find(&l, d->id) != NULL ||
		    larch_change_fault(&keeper, d, LARCH_FROM_OWNER) != NULL ||
		    larch_ledger_copy(&l, d, NULL) != 0)
			r = -1;
		larch_document_free(d);
		follow(gone, choice < 128);
	}
	if (l.current != NULL) {
		check_draft(&l);
		check_lineage(&l, l.current);
		check_lineage(&l, l.epochs);
	}
	OK(run_report(report_on(&l)));
	larch_ledger_clear(&l);
	return r;
}

/* Signs a document of the current epoch. */
static void
seed_document(struct sshbuf *all, struct larch_ledger *l,
    struct larch_document *d, int signers)
{
	struct sshbuf *m = fuzz_buffer();
	u_char epoch = 0;

	if (l->current != NULL) {
		memcpy(d->epoch, l->current->list->id, sizeof(d->epoch));
		while (l->documents[epoch] != l->current->list)
			epoch++;
	}
	OK(sshbuf_put_u8(m, epoch));
	OK(larch_document_sign(m, d, keys, signers == 2 ? keys : NULL));
	OK(larch_ledger_add(l, sshbuf_ptr(m) + 1, sshbuf_len(m) - 1, NULL));
	fuzz_put_message(all, m);
}

static void
seed_statement(struct sshbuf *all, struct larch_ledger *l,
    enum larch_document_type type)
{
	struct larch_cut cut = { .counter = 1, .chain.count = 1 };
	struct larch_document d;

	memset(&d, 0, sizeof(d));
	if ((d.type = type) == LARCH_DOC_INVITE) {
		memcpy(d.invite.key, keys->public, sizeof(d.invite.key));
		d.invite.ntokens = l->current->logs->count;
		d.invite.expires = d.invite.ntokens > 1;
	} else if (type == LARCH_DOC_UPGRADE)
		d.upgrade = (struct larch_vouches){ 1, &logs.log[0].id };
	else if (type == LARCH_DOC_LIMIT)
		d.limit.counter = 1;
	else if (type == LARCH_DOC_FREEZE)
		d.freeze = LARCH_FREEZE_OWNER;
	else if (type == LARCH_DOC_THAW)
		memcpy(d.thaw, l->current->freezes[0].id, sizeof(d.thaw));
	else if (type == LARCH_DOC_DEPART)
		d.depart = (struct larch_departure){
			.through = 1, .manifest = { 1 }
		};
	else if (type == LARCH_DOC_PRUNE)
		d.prune = (struct larch_cuts){ 1, &cut };
	seed_document(all, l, &d, type == LARCH_DOC_JOIN ? 2 : 1);
}

/* A list of the first so many logs, which may drop the list before it. */
static void
seed_list(struct sshbuf *all, struct larch_ledger *l, u_int count, int drop)
{
	struct larch_document d;

	OK(larch_change_draft(&d, l, l->current, l->current));
	d.list.logs = logs;
	d.list.logs.count = count;
	d.list.drops = &d.list.previous;
	d.list.ndrops = drop;
	seed_document(all, l, &d, 2);
	d.list.drops = NULL;
	larch_change_draft_free(&d);
}

static void
seed_switch(struct sshbuf *all, struct larch_ledger *l)
{
	struct larch_document d = { .type = LARCH_DOC_SWITCH };
	const struct larch_epoch *e = l->epochs;
	u_char signature[LARCH_SIGNATURE_LEN];

	d.to = (struct larch_switch){
		.transcript = { !e->in_place }, .drops = &signature,
		.ndrops = e->list->list.ndrops
	};
	memcpy(d.to.list, e->list->id, sizeof(d.to.list));
	for (; d.to.count < e->logs->count; d.to.count++)
		larch_acknowledgement_make(&d.to.acknowledgements[d.to.count],
		    d.to.list, d.to.transcript, &keys[d.to.count]);
	larch_drop_sign(signature, d.to.list, keys);
	seed_document(all, l, &d, 2);
}

static void
seed_completion(struct sshbuf *all, struct larch_ledger *l)
{
	struct larch_document d = { .type = LARCH_DOC_RECEIPTS };
	u_char list[LARCH_HASH_LEN], digest[LARCH_HASH_LEN];
	struct larch_gone gone = { .count = 1, .lists = &list };

	memcpy(d.receipts.exit, l->current->entry->id, sizeof(d.receipts.exit));
	d.receipts.count = 1;
	larch_seal_make(d.receipts.seals, LARCH_SEAL_RECEIPT, d.receipts.exit,
	    keys);
	seed_document(all, l, &d, 1);
	memcpy(list, l->first->list->id, sizeof(list));
	larch_gone_digest(digest, list, 1);
	larch_seal_make(&gone.seal, LARCH_SEAL_GONE, digest, keys);
	d.type = LARCH_DOC_CLOSE;
	d.close = (struct larch_close){ 1, &gone };
	seed_document(all, l, &d, 1);
}

static struct sshbuf *
seed_first_list(struct larch_ledger *l)
{
	struct larch_member member = { .flags = LARCH_MEMBER_KEYS };
	struct larch_document d = { .type = LARCH_DOC_LIST, .list = {
	    .number = 1, .count = 1, .members = &member
	} };
	struct sshbuf *all = fuzz_buffer();

	start(l);
	d.list.logs = logs;
	d.list.logs.count = 1;
	memcpy(d.list.first_log, keeper.log, sizeof(d.list.first_log));
	seed_document(all, l, &d, 2);
	return all;
}

/* Each type of statement, and a rekey in place. */
static struct sshbuf *
one_log(struct larch_ledger *l)
{
	struct sshbuf *all = seed_first_list(l);
	enum larch_document_type type;

	for (type = LARCH_DOC_INVITE; type <= LARCH_DOC_DEPART; type++)
		seed_statement(all, l, type);
	seed_statement(all, l, LARCH_DOC_PRUNE);
	seed_list(all, l, 1, 0);
	seed_switch(all, l);
	return all;
}

/* A change to three logs at the second attempt, and a list out of that. */
static struct sshbuf *
three_logs(struct larch_ledger *l)
{
	struct sshbuf *all = seed_first_list(l);

	seed_statement(all, l, LARCH_DOC_FREEZE);
	seed_list(all, l, LOGS, 0);
	seed_list(all, l, LOGS, 1);
	seed_switch(all, l);
	seed_completion(all, l);
	seed_statement(all, l, LARCH_DOC_INVITE);
	seed_statement(all, l, LARCH_DOC_DEPART);
	seed_list(all, l, 1, 0);
	return all;
}

void
seed_ledger(void)
{
	struct larch_ledger l = { 0 };

	fuzz_seed(one_log(&l));
	larch_ledger_clear(&l);
	fuzz_seed(three_logs(&l));
	larch_ledger_clear(&l);
}

void
seed_report(void)
{
	struct larch_ledger l = { 0 };

	three_logs(&l);
	fuzz_seed(report_on(&l));
	larch_ledger_clear(&l);
}
