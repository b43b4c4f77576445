/* SPDX-License-Identifier: ISC */
/* Drafts and signs the documents that the tests need. */

#include "includes.h"

#include <stdio.h>

#include <sodium.h>

#include "world.h"

#define LOGS	6
#define ROOM	8	/* in each of the arrays below */

struct larch_key owner, heir, stranger;
struct larch_ledger ledger;
struct larch_document d;
struct sshbuf *bytes;
const u_char laptop[LARCH_ID_LEN] = { 1 }, desktop[LARCH_ID_LEN] = { 2 };

static struct {
	struct larch_key key;
	u_char id[LARCH_HASH_LEN];
	struct larch_holding holdings[ROOM];
	struct larch_keeper keeper;
} logs[LOGS];

static const struct larch_key *second;

/* What "d" points to. */
static struct larch_member members[ROOM];
static struct larch_freeze freezes[ROOM];
static struct larch_departure departures[ROOM];
static struct larch_gone answers[ROOM];
static u_char ids[ROOM][LARCH_HASH_LEN], signatures[ROOM][LARCH_SIGNATURE_LEN];

const char *
containing(const char *text, const char *part)
{
	return strstr(text, part) != NULL ? part : text;
}

const struct larch_key *
key_of_log(int log)
{
	return &logs[log - 'A'].key;
}

const u_char *
id_of(int log)
{
	return logs[log - 'A'].id;
}

struct larch_keeper *
at(int log)
{
	return &logs[log - 'A'].keeper;
}

struct larch_logs
logs_of(const char *names)
{
	struct larch_logs out = { 0 };
	struct larch_log *log;

	for (; *names != '\0'; names++) {
		log = &out.log[out.count++];
		snprintf(log->url, sizeof(log->url), "https://%c.example",
		    *names | 0x20);
		memcpy(log->id, id_of(*names), sizeof(log->id));
	}
	return out;
}

static int
name_of(const struct larch_log *log)
{
	return log->url[strlen("https://")] & ~0x20;
}

static const struct larch_key *
key_of(const struct larch_epoch *e)
{
	if (memcmp(e->key, owner.public, sizeof(owner.public)) == 0)
		return &owner;
	return memcmp(e->key, heir.public, sizeof(heir.public)) == 0 ? &heir :
	    &stranger;
}

struct larch_holding *
hold(int log, const struct larch_epoch *e)
{
	struct larch_holding *h;

	ASSERT_U32_LT(at(log)->nholdings, ROOM);
	h = &logs[log - 'A'].holdings[at(log)->nholdings++];
	memset(h, 0, sizeof(*h));
	memcpy(h->list, e->list->id, sizeof(h->list));
	return h;
}

void
forget(void)
{
	int i;

	larch_ledger_clear(&ledger);
	for (i = 0; i < LOGS; i++)
		logs[i].keeper = (struct larch_keeper){
			.ledger = &ledger, .log = logs[i].id,
			.holdings = logs[i].holdings
		};
}

void
draft_first(const char *names)
{
	memset(members, 0, sizeof(members));
	memcpy(members[0].id, laptop, sizeof(laptop));
	memcpy(members[1].id, desktop, sizeof(desktop));
	members[0].flags = members[1].flags = LARCH_MEMBER_KEYS;
	d = (struct larch_document){ .type = LARCH_DOC_LIST, .list = {
		.number = 1, .logs = logs_of(names), .drops = ids, .count = 2,
		.members = members, .freezes = freezes, .departures = departures
	} };
	memcpy(d.list.first_log, id_of(*names), LARCH_HASH_LEN);
	second = &owner;
}

void
draft_list(const struct larch_epoch *source, const char *names)
{
	struct larch_document draft;
	const struct larch_list *l = &draft.list;

	ASSERT_INT_EQ(larch_change_draft(&draft, &ledger, source, source), 0);
	ASSERT_U32_LT(l->count + l->nfreezes + l->ndepartures, ROOM);
	d = draft;
	memset(members, 0, sizeof(members));
	d.list.members = memcpy(members, l->members,
	    l->count * sizeof(*members));
	d.list.freezes = memcpy(freezes, l->freezes,
	    l->nfreezes * sizeof(*freezes));
	d.list.departures = memcpy(departures, l->departures,
	    l->ndepartures * sizeof(*departures));
	d.list.drops = ids;
	d.list.logs = logs_of(names);
	larch_change_draft_free(&draft);
	second = key_of(source);
}

void
drop(const struct larch_epoch *e)
{
	memcpy(ids[d.list.ndrops++], e->list->id, LARCH_HASH_LEN);
}

void
name_key(const struct larch_key *key)
{
	second = key;
}

void
draft_statement(const struct larch_epoch *e, enum larch_document_type type,
    const u_char *device)
{
	memset(&d, 0, sizeof(d));
	d.type = type;
	memcpy(d.epoch, e->list->id, sizeof(d.epoch));
	if (device != NULL)
		memcpy(d.device, device, sizeof(d.device));
	second = NULL;
	if (type == LARCH_DOC_LIMIT)
		d.limit = (struct larch_limit){ 1, 10 };
	else if (type == LARCH_DOC_FREEZE)
		d.freeze = LARCH_FREEZE_OWNER;
	else if (type == LARCH_DOC_DEPART) {
		memcpy(d.depart.log, id_of('F'), sizeof(d.depart.log));
		d.depart.through = 1;
	} else if (type == LARCH_DOC_INVITE) {
		memcpy(d.invite.key, stranger.public, sizeof(d.invite.key));
		d.invite.ntokens = e->logs->count;
		d.invite.expires = e->logs->count > 1;
	} else if (type == LARCH_DOC_JOIN)
		second = &stranger;
}

void
draft_switch(const struct larch_epoch *e)
{
	const struct larch_list *list = &e->list->list;
	struct larch_switch *to = &d.to;

	draft_statement(e->source, LARCH_DOC_SWITCH, NULL);
	memcpy(to->list, e->list->id, sizeof(to->list));
	to->transcript[0] = !e->in_place;
	for (; to->count < e->logs->count; to->count++)
		larch_acknowledgement_make(&to->acknowledgements[to->count],
		    to->list, to->transcript,
		    key_of_log(name_of(&e->logs->log[to->count])));
	for (to->drops = signatures; to->ndrops < list->ndrops; to->ndrops++)
		larch_drop_sign(signatures[to->ndrops], to->list, key_of(
		    larch_ledger_epoch(&ledger, list->drops[to->ndrops])));
	second = key_of(e);
}

void
draft_receipts(const struct larch_epoch *e, const char *names)
{
	struct larch_receipts *r = &d.receipts;

	draft_statement(e, LARCH_DOC_RECEIPTS, NULL);
	if (e->entry != NULL)
		memcpy(r->exit, e->entry->id, sizeof(r->exit));
	for (; *names != '\0'; names++)
		larch_seal_make(&r->seals[r->count++], LARCH_SEAL_RECEIPT,
		    r->exit, key_of_log(*names));
}

void
draft_close(const struct larch_epoch *e)
{
	draft_statement(e, LARCH_DOC_CLOSE, NULL);
	d.close.answers = answers;
}

void
answer(int log, const struct larch_epoch *gone)
{
	uint32_t i = d.close.count++;
	u_char digest[LARCH_HASH_LEN];

	memcpy(ids[i], gone->list->id, LARCH_HASH_LEN);
	answers[i] = (struct larch_gone){ .count = 1, .lists = &ids[i] };
	larch_gone_digest(digest, ids[i], 1);
	larch_seal_make(&answers[i].seal, LARCH_SEAL_GONE, digest,
	    key_of_log(log));
}

void
sign(void)
{
	const struct larch_epoch *e = larch_ledger_epoch(&ledger, d.epoch);
	const struct larch_key *first = e == NULL ? &owner : key_of(e);

	sshbuf_reset(bytes);
	ASSERT_INT_EQ(larch_document_sign(bytes, &d,
	    d.type == LARCH_DOC_JOIN ? &stranger : first, second), 0);
}

const char *
add(void)
{
	uint32_t count = ledger.count;
	int r;

	sign();
	r = larch_ledger_add(&ledger, sshbuf_ptr(bytes), sshbuf_len(bytes),
	    NULL);
	ASSERT_U32_EQ(ledger.count, count + (r == 0));
	return r == 0 ? "" : ledger.fault;
}

const char *
judge(int log, enum larch_bearer bearer)
{
	struct larch_document *parsed;
	const char *fault;

	sign();
	ASSERT_INT_EQ(larch_document_parse(&parsed, sshbuf_ptr(bytes),
	    sshbuf_len(bytes)), 0);
	fault = larch_change_fault(at(log), parsed, bearer);
	larch_document_free(parsed);
	return fault == NULL ? "" : fault;
}

struct larch_epoch *
add_list(void)
{
	TAKEN(add());
	return ledger.epochs;
}

struct larch_epoch *
found(const char *names)
{
	forget();
	draft_first(names);
	return add_list();
}

struct larch_epoch *
list_out(const struct larch_epoch *source, const char *names)
{
	draft_list(source, names);
	return add_list();
}

void
deal(const struct larch_epoch *e)
{
	uint32_t i;

	for (i = 0; !e->in_place && i < e->logs->count; i++)
		hold(name_of(&e->logs->log[i]), e);
}

void
switch_to(const struct larch_epoch *e)
{
	draft_switch(e);
	TAKEN(add());
}

struct larch_epoch *
move(const struct larch_epoch *source, const char *names,
    const struct larch_key *key)
{
	struct larch_epoch *e;

	draft_list(source, names);
	name_key(key);
	deal(e = add_list());
	switch_to(e);
	return e;
}

void
say(const struct larch_epoch *e, enum larch_document_type type,
    const u_char *device)
{
	draft_statement(e, type, device);
	TAKEN(add());
}

static void
make_key(struct larch_key *key, int byte)
{
	u_char seed[LARCH_SEED_LEN];

	memset(seed, byte, sizeof(seed));
	larch_key_from_seed(key, seed);
}

void
tests(void)
{
	int i;

	ASSERT_INT_NE(sodium_init(), -1);
	make_key(&owner, 1);
	make_key(&heir, 2);
	make_key(&stranger, 3);
	for (i = 0; i < LOGS; i++) {
		make_key(&logs[i].key, 'A' + i);
		larch_log_id(logs[i].key.public, logs[i].id);
	}
	ASSERT_PTR_NE(bytes = sshbuf_new(), NULL);
	history_tests();
	statement_tests();
	keeper_tests();
	carry_tests();
	succession_tests();
	cut_tests();
	standing_tests();
	code_tests();
	vector_tests();
	forget();
	sshbuf_free(bytes);
}

void
benchmarks(void)
{
}
