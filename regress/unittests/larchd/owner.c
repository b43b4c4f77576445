/* SPDX-License-Identifier: ISC */
/* Plays an account's owner and its devices, honest or not. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/log/service/live-keys.h"
#include "regress/unittests/larchd/owner.h"

#define MAX_MEMBERS	8

struct larch_ledger ledger;
struct larch_standing standing;

static struct larch_document draft;
static struct larch_member members[MAX_MEMBERS];
static struct sshbuf **documents;
static size_t ndocuments;

static int
ask_documents(const struct party *p, struct sshbuf *document, uint32_t skip)
{
	struct larch_request req = {
		.route = p->is_owner ? LARCH_OWNER_DOCUMENTS : LARCH_DOCUMENTS
	};
	struct larch_offer *o = larch_offer_of(&req);
	u_char asker[LARCH_ID_LEN];

	o->bundle = (struct larch_bundle){ document != NULL, &document };
	o->skip = skip;
	arc4random_buf(o->challenge, sizeof(o->challenge));
	larch_key_id(p->key.public, asker);
	if (ask(p, &req) == LARCH_OK)
		ASSERT_INT_EQ(larch_standing_verify(
		    &larch_report_of(&reply)->standing, asker, o->challenge,
		    store.keyring->log_id), 0);
	return reply.error;
}

void
look(const struct party *p)
{
	struct larch_report *report = larch_report_of(&reply);
	struct sshbuf *d;
	uint32_t i;

	larch_ledger_clear(&ledger);
	do {
		IS(ask_documents(p, NULL, ledger.count), OK);
		for (i = 0; i < report->page.count; i++) {
			d = report->page.documents[i];
			ASSERT_INT_EQ(larch_ledger_add(&ledger, sshbuf_ptr(d),
			    sshbuf_len(d), NULL), 0);
		}
	} while (report->page.count != 0 &&
	    ledger.count < report->standing.documents);
	ASSERT_U32_EQ(ledger.count, report->standing.documents);
	larch_standing_clear(&standing);
	standing = report->standing;
	report->standing = (struct larch_standing){ 0 };
}

struct sshbuf *
signed_by(struct larch_document *d, const struct larch_key *first,
    const struct larch_key *other)
{
	struct sshbuf *b = sshbuf_new();

	ASSERT_INT_EQ(larch_document_sign(b, d, first, other), 0);
	documents = xreallocarray(documents, ndocuments + 1, sizeof(b));
	return documents[ndocuments++] = b;
}

void
forget_documents(void)
{
	while (ndocuments > 0)
		sshbuf_free(documents[--ndocuments]);
	larch_ledger_clear(&ledger);
	larch_standing_clear(&standing);
}

const char *
offer(const struct party *p, struct sshbuf *document)
{
	if (ask_documents(p, document, 0) != LARCH_OK)
		return reply.text;
	ASSERT_U32_EQ(larch_report_of(&reply)->nverdicts, 1);
	return larch_report_of(&reply)->verdicts[0].text;
}

const char *
state(const struct party *owner, struct larch_document *d)
{
	return offer(owner, signed_by(d, &owner->key, NULL));
}

const char *
containing(const char *text, const char *part)
{
	return strstr(text, part) != NULL ? part : text;
}

struct larch_document *
statement(const struct party *owner, enum larch_document_type type,
    const struct party *device)
{
	look(owner);
	draft = (struct larch_document){ .type = type };
	if (ledger.current != NULL)
		memcpy(draft.epoch, ledger.current->list->id, LARCH_HASH_LEN);
	if (device != NULL)
		memcpy(draft.device, device->id, sizeof(draft.device));
	return &draft;
}

struct larch_document *
limit_of(const struct party *owner, const struct party *device,
    uint32_t counter, uint32_t hourly)
{
	statement(owner, LARCH_DOC_LIMIT, device)->limit =
	    (struct larch_limit){ counter, hourly };
	return &draft;
}

struct larch_document *
approval_of(const struct party *owner, const struct party *device)
{
	statement(owner, LARCH_DOC_APPROVE, device);
	memcpy(draft.approve.restore, standing.restore,
	    sizeof(standing.restore));
	IS(ask_about(device, LARCH_STATUS, NULL), OK);
	memcpy(draft.approve.batch, reply.device.pending.digest,
	    LARCH_HASH_LEN);
	return &draft;
}

struct larch_document *
opening_of(const struct party *owner, const struct party *device)
{
	statement(owner, LARCH_DOC_OPEN, device);
	memcpy(draft.open.log, store.keyring->log_id, LARCH_HASH_LEN);
	memcpy(draft.open.restore, standing.restore, sizeof(standing.restore));
	draft.open.count = device != NULL;
	draft.open.devices = &draft.device;
	return &draft;
}

struct larch_document *
invite_of(const struct party *owner, const struct party *device)
{
	statement(owner, LARCH_DOC_INVITE, NULL);
	memcpy(draft.invite.key, device->once.public, LARCH_PUBLIC_LEN);
	draft.invite.ntokens = 1;
	larch_token_hash(device->token, draft.invite.tokens[0]);
	draft.invite.archive = device->archive;
	return &draft;
}

struct larch_document *
join_of(const struct party *device)
{
	memcpy(statement(device, LARCH_DOC_JOIN, NULL)->join.share,
	    device->share, LARCH_POINT_LEN);
	return &draft;
}

static void
add_member(const struct party *p)
{
	struct larch_member *m = &members[draft.list.count++];

	*m = (struct larch_member){
		.flags = LARCH_MEMBER_KEYS, .archive = p->archive
	};
	memcpy(m->id, p->id, sizeof(m->id));
	larch_key_id(p->key.public, m->signer);
	memcpy(m->share, p->share, sizeof(m->share));
}

struct larch_document *
first_list_of(const struct party *first, const struct party *other)
{
	draft = (struct larch_document){ .type = LARCH_DOC_LIST, .list = {
	    .number = 1, .logs = { 1, { { .url = "https://log.invalid" } } },
	    .members = members
	} };
	memcpy(draft.list.logs.log[0].id, store.keyring->log_id,
	    LARCH_HASH_LEN);
	memcpy(draft.list.first_log, store.keyring->log_id, LARCH_HASH_LEN);
	add_member(first);
	if (other != NULL)
		add_member(other);
	larch_members_sort(members, draft.list.count);
	return &draft;
}

struct larch_document *
founding_list_of(const struct party *device)
{
	first_list_of(device, NULL)->list.members->flags |= LARCH_MEMBER_LIVE;
	return &draft;
}

struct larch_document *
next_list_of(const struct party *owner)
{
	uint32_t i;

	look(owner);
	ASSERT_INT_EQ(larch_change_draft(&draft, &ledger, ledger.current,
	    NULL), 0);
	ASSERT_U32_LE(draft.list.count, MAX_MEMBERS);
	for (i = 0; i < draft.list.count; i++) {
		members[i] = draft.list.members[i];
		if (members[i].flags & LARCH_MEMBER_KEYS)
			members[i].archive.wrap[0]++;
	}
	free(draft.list.members);
	free(draft.list.freezes);
	free(draft.list.departures);
	draft.list.nfreezes = draft.list.ndepartures = 0;
	draft.list.members = members;
	return &draft;
}

struct larch_document *
switch_of(const struct party *owner)
{
	statement(owner, LARCH_DOC_SWITCH, NULL);
	memcpy(draft.to.list, ledger.epochs->list->id, LARCH_HASH_LEN);
	draft.to.count = 1;
	larch_acknowledgement_make(draft.to.acknowledgements, draft.to.list,
	    NULL, &store.keyring->identity);
	return &draft;
}

struct larch_member *
member_of(struct larch_document *d, const struct party *device)
{
	uint32_t i = 0;

	while (memcmp(d->list.members[i].id, device->id, LARCH_ID_LEN) != 0)
		ASSERT_U32_LT(++i, d->list.count);
	return &d->list.members[i];
}

int
send_invite(const struct party *owner, struct sshbuf *document)
{
	struct larch_request req = { .route = LARCH_OWNER_INVITE_V2 };

	*larch_invite_request_of(&req) =
	    (struct larch_invite_request){ document, { 6, "sealed" } };
	return ask(owner, &req);
}

int
send_confirm(const struct party *device, struct sshbuf *document)
{
	struct larch_request req = { .route = LARCH_CONFIRM_V2 };

	larch_confirmation_of(&req)->document = document;
	return ask(device, &req);
}

int
invite(struct party *device, const struct party *by_owner)
{
	struct invitation inv = { .expires = now + HOUR };

	new_party(device);
	if (by_owner != NULL) {
		larch_key_id(device->once.public, device->id);
		device->invited = 1;
		return send_invite(by_owner,
		    signed_by(invite_of(by_owner, device), &by_owner->key,
		    NULL));
	}
	larch_token_hash(device->token, inv.token);
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	return store_end(&store, store_invitation_add(&store, &inv, now));
}

int
enroll(struct party *device)
{
	struct larch_request req = { .route = LARCH_ENROLL_V2 };
	const struct larch_admission *a = larch_admission_of(&reply);

	memcpy(larch_token_of(&req)->token, device->token, LARCH_TOKEN_LEN);
	if (ask(device, &req) != LARCH_OK)
		return reply.error;
	ASSERT_MEM_EQ(a->device, device->id, LARCH_ID_LEN);
	ASSERT_INT_EQ(larch_share_verify(&a->share, store.keyring->log_id,
	    device->id), 0);
	ASSERT_U32_EQ(a->key.len, device->invited ? 6 : 0);
	ASSERT_MEM_EQ(a->key.bytes, "sealed", a->key.len);
	memcpy(device->share, a->share.point, sizeof(device->share));
	return LARCH_OK;
}

int
confirm(const struct party *device, const struct party *owner)
{
	return send_confirm(device, device->invited ?
	    signed_by(join_of(device), &device->once, &device->key) :
	    signed_by(founding_list_of(device), &owner->key, &owner->key));
}

void
set_up(struct party *device, struct party *owner, int join, uint32_t count)
{
	if (!join)
		new_owner(owner);
	IS(invite(device, join ? owner : NULL), OK);
	IS(enroll(device), OK);
	if (count != 0) {
		IS(begin_batch(device, 0, count), OK);
		IS(send_chunk(device, 0, count), OK);
	}
	IS(confirm(device, owner), OK);
}

void
set_up_old(struct party *device, struct party *owner, int join)
{
	struct account_row account = { 0 };
	struct device d = { 0 };
	struct larch_share share;
	u_char x[LARCH_SCALAR_LEN];

	new_party(device);
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	if (join)
		ASSERT_INT_EQ(store_account_find(&store, owner->id, &account),
		    0);
	else {
		new_owner(owner);
		memcpy(account.owner, owner->id, sizeof(account.owner));
		ASSERT_INT_EQ(store_account_add(&store, &account), 0);
	}
	d.account = account.number;
	memcpy(d.info.id, device->id, LARCH_ID_LEN);
	memcpy(d.signer, device->id, LARCH_ID_LEN);
	memcpy(d.info.commitment, device->archive.commitment,
	    LARCH_COMMITMENT_LEN);
	memcpy(d.info.wrap, device->archive.wrap, LARCH_WRAP_LEN);
	ASSERT_INT_EQ(larch_share_generate(x, &share, store.keyring->log_id,
	    device->id), 0);
	memcpy(device->share, share.point, sizeof(device->share));
	ASSERT_INT_EQ(store_end(&store, store_device_add(&store, &d, x)), 0);
}

const char *
revoke_device(const struct party *owner, const struct party *device)
{
	return state(owner, statement(owner, LARCH_DOC_REVOKE, device));
}

void
rekey(const struct party *owner, struct party *heir)
{
	new_owner(heir);
	TAKEN(offer(owner,
	    signed_by(next_list_of(owner), &owner->key, &heir->key)));
	TAKEN(offer(owner,
	    signed_by(switch_of(owner), &owner->key, &heir->key)));
}

int
may_sign_live(const struct party *device, int setting_up)
{
	struct call c = { .store = &store };
	u_char archive[LARCH_POINT_LEN], share[LARCH_POINT_LEN];
	int r;

	ASSERT_INT_EQ(store_device_named(&store, device->id, &c.device), 0);
	if ((r = call_live_keys(&c, setting_up, archive, share)) != 0)
		return r == LARCH_E_REFUSED ? c.reply.error : LARCH_ERR_STORAGE;
	if (!(c.device.info.flags & LARCH_DEVICE_ENROLLING)) {
		ASSERT_MEM_EQ(archive, device->archive.point, sizeof(archive));
		ASSERT_MEM_EQ(share, device->share, sizeof(share));
	}
	return LARCH_OK;
}
