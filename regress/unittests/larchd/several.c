/* SPDX-License-Identifier: ISC */
/* Plays the owner, the devices and the other logs of an account. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/math/curve.h"
#include "regress/unittests/larchd/several.h"

struct larch_ledger papers;

static struct larch_document draft;
static const u_char transcript[LARCH_HASH_LEN] = { 't' };

static const struct larch_key *
key_of(char name)
{
	static struct larch_key key;
	const u_char seed[LARCH_SEED_LEN] = { 'l', name };

	if (name == 'u')
		return &store.keyring->identity;
	larch_key_from_seed(&key, seed);
	return &key;
}

/* The last letter of a log's address is its name. */
static struct larch_logs
logs_of(const char *names)
{
	struct larch_logs logs = { 0 };
	struct larch_log *log;

	for (; *names != '\0'; names++) {
		log = &logs.log[logs.count++];
		snprintf(log->url, sizeof(log->url), "https://log.invalid/%c",
		    *names);
		larch_log_id(key_of(*names)->public, log->id);
	}
	return logs;
}

struct larch_log_ids
ids_of(const char *names)
{
	const struct larch_logs logs = logs_of(names);
	struct larch_log_ids ids;

	larch_log_ids_of(&ids, &logs);
	return ids;
}

/* A device's x has no label, and each of its shares has its epoch's id. */
static const u_char *
derive(const u_char device[LARCH_ID_LEN], const u_char *label)
{
	static u_char secret[HASH_LEN];
	struct hash h;

	hash_init(&h, "test share");
	hash_string(&h, device, LARCH_ID_LEN);
	if (label != NULL)
		hash_string(&h, label, LARCH_HASH_LEN);
	hash_final(&h, secret);
	secret[0] = 1;
	return secret;
}

/* A share that came from key generation is made before its epoch is known. */
static const u_char *
secret_in(const u_char device[LARCH_ID_LEN], epoch_t e)
{
	return derive(device, e->logs->count == 1 || e->source == NULL ||
	    larch_epoch_seat(e, device)->invite != NULL ? NULL : e->list->id);
}

const u_char *
secret_of(const struct party *device, epoch_t e)
{
	return secret_in(device->id, e);
}

static void
set_point(struct party *device)
{
	struct scalar x;

	scalar_load(&x, derive(device->id, NULL));
	ASSERT_INT_EQ(curve_mul(device->share, &x, NULL, NULL), 0);
}

/* As service_handle() leaves a call for a handler. */
static struct call *
call_of(const struct party *p)
{
	static const struct route_handler handler = {
		.flags = ROUTE_IF_ENROLLING
	};
	static struct exchange x;
	static struct call c;

	x.now = now;
	c = (struct call){ .service = &service, .store = &store, .exchange = &x,
	    .handler = &handler };
	c.request.route = p->is_owner ? LARCH_OWNER_DOCUMENTS : LARCH_DOCUMENTS;
	larch_key_id(p->key.public, c.request.signer);
	ASSERT_INT_EQ(call_authenticate(&c, 0), 0);
	return &c;
}

/* Leaves the text of a refusal in "reply". */
static int
outcome(const struct call *c, int r)
{
	larch_reply_clear(&reply);
	strlcpy(reply.text, c->reply.text, sizeof(reply.text));
	if (r == LARCH_E_REFUSED)
		return c->reply.error;
	return r == 0 ? LARCH_OK : LARCH_ERR_STORAGE;
}

int
enroll_on(struct party *device, const char *logs, struct sshbuf *invite)
{
	struct larch_request req = { .route = LARCH_ENROLL_V2 };
	struct larch_token *t = larch_token_of(&req);

	memcpy(t->token, device->token, sizeof(t->token));
	t->logs = ids_of(logs);
	t->statement = invite;
	return ask(device, &req);
}

int
keygen(struct party *device, const char *logs)
{
	const struct larch_log_ids ids = ids_of(logs);
	struct call *c = call_of(device);
	u_char epoch[LARCH_HASH_LEN] = { 0 };
	epoch_t e;

	for (e = papers.epochs; device->invited && e != NULL; e = e->next) {
		if (larch_epoch_seat(e, device->id) != NULL)
			memcpy(epoch, e->list->id, sizeof(epoch));
	}
	set_point(device);
	return outcome(c, holding_keygen_install(c, epoch, &ids,
	    derive(device->id, NULL), device->share));
}

struct sshbuf *
founding_on(const struct party *device, const struct party *owner,
    const char *logs)
{
	struct larch_document *d = founding_list_of(device);

	d->list.logs = logs_of(logs);
	memcpy(d->list.first_log, d->list.logs.log[0].id, LARCH_HASH_LEN);
	return signed_by(d, &owner->key, &owner->key);
}

struct sshbuf *
keep(struct sshbuf *b)
{
	ASSERT_STRING_EQ(larch_ledger_add(&papers, sshbuf_ptr(b), sshbuf_len(b),
	    NULL) == 0 ? "" : papers.fault, "");
	return b;
}

epoch_t
new_account(struct party *device, struct party *owner, const char *logs)
{
	struct sshbuf *list;

	larch_ledger_clear(&papers);
	new_owner(owner);
	if (strchr(logs, 'u') == NULL) {
		new_party(device);
		set_point(device);
		keep(founding_on(device, owner, logs));
		return papers.first;
	}
	IS(invite(device, NULL), OK);
	if (strlen(logs) == 1)
		IS(enroll(device), OK);
	else {
		IS(enroll_on(device, logs, NULL), OK);
		IS(keygen(device, logs), OK);
	}
	list = keep(founding_on(device, owner, logs));
	IS(send_confirm(device, list), OK);
	return papers.first;
}

struct sshbuf *
paper(struct larch_document *d, const struct party *p,
    const struct party *other)
{
	return keep(signed_by(d, &p->key, other == NULL ? NULL : &other->key));
}

struct larch_document *
in(epoch_t e, enum larch_document_type type, const struct party *device)
{
	draft = (struct larch_document){ .type = type };
	memcpy(draft.epoch, e->list->id, sizeof(draft.epoch));
	if (device != NULL)
		memcpy(draft.device, device->id, sizeof(draft.device));
	if (type == LARCH_DOC_LIMIT)
		draft.limit.counter = 1;
	if (type == LARCH_DOC_FREEZE)
		draft.freeze = LARCH_FREEZE_OWNER;
	return &draft;
}

const char *
tell(const struct party *owner, struct larch_document *d)
{
	return offer(owner, paper(d, owner, NULL));
}

struct sshbuf *
invite_on(epoch_t e, const struct party *owner, struct party *device,
    uint64_t expires)
{
	struct larch_invite *invite = &in(e, LARCH_DOC_INVITE, NULL)->invite;

	new_party(device);
	device->invited = 1;
	larch_key_id(device->once.public, device->id);
	memcpy(invite->key, device->once.public, sizeof(invite->key));
	invite->ntokens = e->logs->count;
	arc4random_buf(invite->tokens, sizeof(invite->tokens));
	larch_token_hash(device->token, invite->tokens[larch_logs_find(e->logs,
	    store.keyring->log_id)]);
	invite->expires = expires;
	invite->archive = device->archive;
	return paper(&draft, owner, NULL);
}

struct sshbuf *
join_on(epoch_t e, const struct party *device)
{
	memcpy(in(e, LARCH_DOC_JOIN, NULL)->join.share, device->share,
	    LARCH_POINT_LEN);
	return signed_by(&draft, &device->once, &device->key);
}

static char
name_of(const struct larch_log *log)
{
	return log->url[strlen(log->url) - 1];
}

void
add_device(epoch_t e, const struct party *owner, struct party *device)
{
	char logs[LARCH_MAX_LOGS + 1] = "";
	uint32_t i;

	for (i = 0; i < e->logs->count; i++)
		logs[i] = name_of(&e->logs->log[i]);
	IS(send_invite(owner, invite_on(e, owner, device, now + HOUR)), OK);
	IS(enroll_on(device, logs, NULL), OK);
	IS(keygen(device, logs), OK);
	IS(send_confirm(device, keep(join_on(e, device))), OK);
}

struct larch_document *
draft_to(epoch_t source, const char *logs)
{
	ASSERT_INT_EQ(larch_change_draft(&draft, &papers, source, NULL), 0);
	draft.list.logs = logs_of(logs);
	return &draft;
}

epoch_t
list_to(struct larch_document *d, const struct party *owner,
    const struct party *heir)
{
	paper(d, owner, heir);
	larch_change_draft_free(d);
	return papers.epochs;
}

epoch_t
propose(epoch_t source, const char *logs, const struct party *owner,
    const struct party *heir)
{
	epoch_t e = list_to(draft_to(source, logs), owner, heir);

	TAKEN(offer(owner, e->list->bytes));
	return e;
}

struct sshbuf *
switch_to(epoch_t e, const struct party *owner, const struct party *heir,
    const struct party *dropped)
{
	struct larch_switch *to = &in(e->source, LARCH_DOC_SWITCH, NULL)->to;
	static u_char consent[1][LARCH_SIGNATURE_LEN];

	memcpy(to->list, e->list->id, sizeof(to->list));
	if (!e->in_place)
		memcpy(to->transcript, transcript, sizeof(to->transcript));
	for (; to->count < e->logs->count; to->count++)
		larch_acknowledgement_make(&to->acknowledgements[to->count],
		    to->list, to->transcript,
		    key_of(name_of(&e->logs->log[to->count])));
	if (dropped != NULL) {
		larch_drop_sign(consent[0], to->list, &dropped->key);
		to->drops = consent;
		to->ndrops = 1;
	}
	return paper(&draft, owner, heir);
}

static int
receive(const struct party *owner, epoch_t e, const u_char *hash,
    const struct party *as)
{
	struct call *c = call_of(owner);
	struct holding_deal deal;
	struct holding_member *m;
	int r;

	if ((r = holding_deal_begin(c, e->list->id, 0, &deal)) == 0) {
		for (m = deal.members; m < deal.members + deal.count; m++) {
			ASSERT_MEM_ZERO_EQ(m->share, sizeof(m->share));
			memcpy(m->share, as != NULL ? derive(as->id, NULL) :
			    secret_in(m->id, e), sizeof(m->share));
		}
		r = holding_deal_install(c, &deal, hash);
	}
	/* A second run that began at the same time must not replace them. */
	if (r == 0)
		ASSERT_INT_EQ(holding_deal_install(call_of(owner), &deal, hash),
		    LARCH_E_REFUSED);
	holding_deal_clear(&deal);
	return outcome(c, r);
}

int
deal_in(const struct party *owner, epoch_t e)
{
	return receive(owner, e, transcript, NULL);
}

int
deal_in_as(const struct party *owner, epoch_t e, const struct party *as)
{
	return receive(owner, e, transcript, as);
}

int
deal_in_another(const struct party *owner, epoch_t e)
{
	static const u_char another[LARCH_HASH_LEN] = { 'o' };

	return receive(owner, e, another, NULL);
}

int
deal_out(const struct party *owner, epoch_t e, const struct party *device,
    u_char share[LARCH_SCALAR_LEN])
{
	struct call *c = call_of(owner);
	struct holding_deal deal;
	uint32_t i;
	int r;

	memset(share, 0, LARCH_SCALAR_LEN);
	r = holding_deal_begin(c, e->list->id, 1, &deal);
	for (i = 0; r == 0 && i < deal.count; i++) {
		if (memcmp(deal.members[i].id, device->id, LARCH_ID_LEN) != 0)
			continue;
		ASSERT_MEM_EQ(deal.members[i].point, device->share,
		    LARCH_POINT_LEN);
		memcpy(share, deal.members[i].share, LARCH_SCALAR_LEN);
	}
	holding_deal_clear(&deal);
	return outcome(c, r);
}

int
deal_release(const struct party *owner, epoch_t e)
{
	struct call *c = call_of(owner);

	return outcome(c, holding_deal_release(c, e->list->id));
}

epoch_t
change_to(epoch_t source, const char *logs, const struct party *owner,
    const struct party *heir)
{
	epoch_t e = propose(source, logs, owner, heir);

	if (strchr(logs, 'u') != NULL && !e->in_place)
		IS(deal_in(owner, e), OK);
	TAKEN(offer(owner, switch_to(e, owner, heir, NULL)));
	return e;
}

static void
check_holding(const struct holding *h, const struct party *device, epoch_t e)
{
	struct larch_log_ids logs;

	larch_log_ids_of(&logs, e->logs);
	ASSERT_INT_EQ(larch_log_ids_equal(&h->logs, &logs), 1);
	ASSERT_INT_EQ(h->position,
	    larch_logs_find(e->logs, store.keyring->log_id));
	ASSERT_MEM_EQ(h->archive, device->archive.point, LARCH_POINT_LEN);
	ASSERT_MEM_EQ(h->point, device->share, LARCH_POINT_LEN);
}

int
may_presign(const struct party *device, epoch_t e)
{
	struct call *c = call_of(device);
	u_char share[LARCH_SCALAR_LEN];
	struct holding h;
	int r;

	if ((r = holding_for_presigning(c, e->list->id, &h, share)) == 0) {
		check_holding(&h, device, e);
		ASSERT_MEM_EQ(share, secret_of(device, e), sizeof(share));
	}
	return outcome(c, r);
}

int
may_sign(const struct party *device, epoch_t e)
{
	struct call *c = call_of(device);
	struct holding h;
	int r;

	if ((r = holding_for_signing(c, e->list->id, &h)) == 0)
		check_holding(&h, device, e);
	return outcome(c, r);
}

struct holding_pulse
pulse(const struct party *device, epoch_t e)
{
	struct holding_pulse p;

	ASSERT_INT_EQ(holding_pulse(call_of(device), e->list->id, &p), 0);
	return p;
}

const struct larch_epoch_standing *
standing_of(const struct party *p, epoch_t e)
{
	const struct larch_epoch_standing *s;

	look(p);
	ASSERT_INT_EQ(larch_standing_fits(&standing, &ledger,
	    store.keyring->log_id), 1);
	ASSERT_PTR_NE(s = larch_standing_epoch(&standing, e->list->id), NULL);
	return s;
}

void
add_supply(const struct party *device, epoch_t e)
{
	tamper("INSERT INTO quorum_batches SELECT number, $3, $2, $2, 3, 1, 0, "
	    "1, id FROM devices WHERE id = $1", DB_ARGS(DB_ARRAY(device->id),
	    DB_ARRAY(e->list->id), DB_INT(e->list->list.number)));
}

void
add_paillier_key(const struct party *device)
{
	tamper("INSERT INTO live_keys SELECT number, id, id, id FROM devices "
	    "WHERE id = $1", DB_ARGS(DB_ARRAY(device->id)));
}

int
add_an_entry(const struct party *device)
{
	struct larch_request req = { .route = LARCH_ENTRY };

	arc4random_buf(req.entry.bytes, sizeof(req.entry.bytes));
	return ask(device, &req);
}

uint32_t
flags_of(const struct party *device)
{
	return call_of(device)->device.info.flags;
}
