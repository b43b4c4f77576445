/* SPDX-License-Identifier: ISC */
/* Encodes, signs and checks lists, switches and statements. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/base/codec.h"
#include "larch/owner/cut.h"

#define VERSION		1
#define MEMBER_FLAGS \
	(LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE | LARCH_MEMBER_REVOKED)

static u_int
count_signers(const struct larch_document *d)
{
	return d->type == LARCH_DOC_LIST || d->type == LARCH_DOC_SWITCH ||
	    d->type == LARCH_DOC_JOIN || d->type == LARCH_DOC_WATCH ? 2 : 1;
}

/* A count or a length that leaves room for a later release. */
static void
code_constant(struct larch_codec *c, uint32_t expected)
{
	uint32_t found = expected;

	larch_codec_u32(c, &found);
	if (c->error == 0 && found != expected)
		c->error = LARCH_E_VERSION;
}

static void
code_vouches(struct larch_codec *c, struct larch_vouches *v)
{
	v->hash = larch_codec_flat_array(c, v->hash, &v->count,
	    LARCH_MAX_VOUCHES, sizeof(*v->hash));
}

/* A string that is empty unless the member replaced a device. */
static void
code_succession(struct larch_codec *c, struct larch_succession *s)
{
	uint32_t len = sodium_is_zero(s->device, sizeof(s->device)) ? 0 :
	    sizeof(*s);

	larch_codec_u32(c, &len);
	if (c->error != 0 || len == 0)
		return;
	if (len != sizeof(*s))
		c->error = LARCH_E_VERSION;
	larch_codec_fixed(c, *s);
	larch_codec_require(c, !sodium_is_zero(s->device, sizeof(s->device)));
}

static void
code_member(struct larch_codec *c, struct larch_member *m)
{
	uint32_t flags = m->flags & ~LARCH_MEMBER_FROZEN;

	larch_codec_fixed(c, m->id);
	larch_codec_range(c, &flags, 0, MEMBER_FLAGS);
	if (!c->writing)
		m->flags = flags;
	larch_codec_u32(c, &m->hourly_limit);
	larch_codec_fixed(c, m->signer);
	larch_codec_fixed(c, m->share);
	larch_codec_fixed(c, m->archive);
	code_succession(c, &m->replaces);
	larch_codec_require(c, (m->flags & LARCH_MEMBER_KEYS) ||
	    (!(m->flags & LARCH_MEMBER_LIVE) &&
	    sodium_is_zero(m->signer, sizeof(m->signer)) &&
	    sodium_is_zero(m->share, sizeof(m->share)) &&
	    sodium_is_zero((u_char *)&m->archive, sizeof(m->archive))));
}

/* The length of an array that has one element for each log. */
static void
code_log_count(struct larch_codec *c, uint32_t *count)
{
	larch_codec_range(c, count, 1, LARCH_MAX_LOGS);
	larch_codec_require(c, larch_logs_count_valid(*count));
}

static void
code_logs(struct larch_codec *c, struct larch_logs *logs)
{
	uint32_t i;

	code_log_count(c, &logs->count);
	for (i = 0; c->error == 0 && i < logs->count; i++) {
		larch_codec_text(c, logs->log[i].url, sizeof(logs->log[i].url));
		larch_codec_fixed(c, logs->log[i].id);
		code_constant(c, 0);	/* the log's key for sealing */
	}
	larch_codec_require(c, larch_logs_valid(logs));
}

static void
code_reason(struct larch_codec *c, uint32_t *reason)
{
	larch_codec_range(c, reason, LARCH_FREEZE_OWNER, LARCH_FREEZE_OPENING);
}

static void
code_departure(struct larch_codec *c, struct larch_departure *d)
{
	larch_codec_fixed(c, d->log);
	larch_codec_range(c, &d->through, 1, UINT32_MAX);
	larch_codec_fixed(c, d->manifest);
}

static void
code_list(struct larch_codec *c, struct larch_list *l)
{
	uint32_t i;

	larch_codec_range(c, &l->number, 1, UINT32_MAX);
	larch_codec_fixed(c, l->previous);
	larch_codec_fixed(c, l->first_log);
	code_logs(c, &l->logs);
	l->drops = larch_codec_flat_array(c, l->drops, &l->ndrops,
	    LARCH_MAX_DROPS, sizeof(*l->drops));
	larch_codec_fixed(c, l->closure);
	l->members = larch_codec_array(c, l->members, &l->count,
	    LARCH_MAX_DEVICES, sizeof(*l->members));
	for (i = 0; i < l->count; i++) {
		code_member(c, &l->members[i]);
		larch_codec_require(c, i == 0 || memcmp(l->members[i - 1].id,
		    l->members[i].id, LARCH_ID_LEN) < 0);
	}
	l->freezes = larch_codec_array(c, l->freezes, &l->nfreezes,
	    LARCH_MAX_FREEZES, sizeof(*l->freezes));
	for (i = 0; i < l->nfreezes; i++) {
		larch_codec_fixed(c, l->freezes[i].device);
		larch_codec_fixed(c, l->freezes[i].id);
		code_reason(c, &l->freezes[i].reason);
	}
	l->departures = larch_codec_array(c, l->departures, &l->ndepartures,
	    LARCH_MAX_DEPARTURES, sizeof(*l->departures));
	for (i = 0; i < l->ndepartures; i++)
		code_departure(c, &l->departures[i]);
	larch_codec_cuts(c, &l->cuts);
	code_vouches(c, &l->vouches);
	larch_codec_fixed(c, l->older);
	code_constant(c, 0);		/* other sealed values */
}

static void
code_invite(struct larch_codec *c, struct larch_invite *invite)
{
	larch_codec_fixed(c, invite->key);
	code_log_count(c, &invite->ntokens);
	if (c->error == 0)
		larch_codec_bytes(c, invite->tokens,
		    invite->ntokens * sizeof(*invite->tokens));
	larch_codec_u64(c, &invite->expires);
	larch_codec_require(c,
	    (invite->expires == 0) == (invite->ntokens == 1));
	larch_codec_fixed(c, invite->archive);
}

static void
code_seals(struct larch_codec *c, struct larch_seal seals[LARCH_MAX_LOGS],
    uint32_t *count)
{
	larch_codec_range(c, count, 1, LARCH_MAX_LOGS);
	if (c->error == 0)
		larch_codec_bytes(c, seals, *count * sizeof(*seals));
}

static void
code_answer(struct larch_codec *c, struct larch_gone *a)
{
	uint32_t i;

	larch_codec_fixed(c, a->seal);
	a->lists = larch_codec_flat_array(c, a->lists, &a->count,
	    LARCH_MAX_EPOCHS, sizeof(*a->lists));
	for (i = 1; c->error == 0 && i < a->count; i++)
		larch_codec_require(c, memcmp(a->lists[i - 1], a->lists[i],
		    sizeof(*a->lists)) < 0);
	if (!c->writing)
		larch_log_id(a->seal.public, a->log);
}

static void
code_close(struct larch_codec *c, struct larch_close *close)
{
	uint32_t i;

	close->answers = larch_codec_array(c, close->answers, &close->count,
	    LARCH_MAX_ANSWERS, sizeof(*close->answers));
	for (i = 0; c->error == 0 && i < close->count; i++)
		code_answer(c, &close->answers[i]);
}

/* The switch has no default, so that a forgotten type stops the build. */
static void
code_body(struct larch_codec *c, struct larch_document *d)
{
	switch (d->type) {
	case LARCH_DOC_LIST:
		code_list(c, &d->list);
		return;
	case LARCH_DOC_SWITCH:
		larch_codec_fixed(c, d->to.list);
		larch_codec_fixed(c, d->to.transcript);
		larch_codec_require(c,
		    sodium_is_zero(d->nonce, sizeof(d->nonce)));
		return;
	case LARCH_DOC_INVITE:
		code_invite(c, &d->invite);
		return;
	case LARCH_DOC_JOIN:
		larch_codec_fixed(c, d->join);
		return;
	case LARCH_DOC_UPGRADE:
		larch_codec_fixed(c, d->device);
		code_vouches(c, &d->upgrade);
		return;
	case LARCH_DOC_APPROVE:
		larch_codec_fixed(c, d->device);
		larch_codec_fixed(c, d->approve);
		return;
	case LARCH_DOC_REVOKE:
		larch_codec_fixed(c, d->device);
		return;
	case LARCH_DOC_LIMIT:
		larch_codec_fixed(c, d->device);
		larch_codec_range(c, &d->limit.counter, 1, UINT32_MAX);
		larch_codec_u32(c, &d->limit.hourly);
		return;
	case LARCH_DOC_OPEN:
		larch_codec_fixed(c, d->open.log);
		larch_codec_fixed(c, d->open.restore);
		d->open.devices = larch_codec_flat_array(c, d->open.devices,
		    &d->open.count, LARCH_MAX_DEVICES, LARCH_ID_LEN);
		return;
	case LARCH_DOC_FREEZE:
		larch_codec_fixed(c, d->device);
		code_reason(c, &d->freeze);
		return;
	case LARCH_DOC_THAW:
		larch_codec_fixed(c, d->thaw);
		return;
	case LARCH_DOC_DEPART:
		code_departure(c, &d->depart);
		return;
	case LARCH_DOC_PRUNE:
		larch_codec_cuts(c, &d->prune);
		return;
	case LARCH_DOC_RECEIPTS:
		larch_codec_fixed(c, d->receipts.exit);
		code_seals(c, d->receipts.seals, &d->receipts.count);
		return;
	case LARCH_DOC_CLOSE:
		code_close(c, &d->close);
		return;
	case LARCH_DOC_WATCH:
		return;
	}
	if (c->error == 0)
		c->error = LARCH_E_VERSION;
}

/* The part that the id covers. */
static void
code_signed(struct larch_codec *c, struct larch_document *d)
{
	uint32_t type = d->type;

	code_constant(c, VERSION);
	larch_codec_u32(c, &type);
	d->type = type;
	larch_codec_fixed(c, d->epoch);
	larch_codec_fixed(c, d->nonce);
	code_body(c, d);
	larch_codec_bytes(c, d->signer, count_signers(d) * LARCH_PUBLIC_LEN);
}

/* What a switch shows for itself comes between that and the signatures. */
static void
code_evidence(struct larch_codec *c, struct larch_document *d)
{
	if (d->type != LARCH_DOC_SWITCH)
		return;
	code_seals(c, d->to.acknowledgements, &d->to.count);
	d->to.drops = larch_codec_flat_array(c, d->to.drops, &d->to.ndrops,
	    LARCH_MAX_DROPS, sizeof(*d->to.drops));
}

/* The signers are in the id, so nobody can pass a document off as their own. */
static void
set_id(struct larch_document *d, const u_char *signed_part, size_t len)
{
	struct hash h;

	hash_init(&h, "larch-v2 document");
	hash_string(&h, signed_part, len);
	hash_final(&h, d->id);
}

int
larch_document_sign(struct sshbuf *b, struct larch_document *d,
    const struct larch_key *first, const struct larch_key *second)
{
	const struct larch_key *keys[2] = { first, second };
	struct larch_codec c = LARCH_CODEC_WRITE(b);
	u_char signature[LARCH_SIGNATURE_LEN];
	size_t start = sshbuf_len(b);
	u_int i, n = second == NULL ? 1 : 2;

	if (count_signers(d) != n)
		return SSH_ERR_INVALID_ARGUMENT;
	if (d->type == LARCH_DOC_SWITCH)
		memset(d->nonce, 0, sizeof(d->nonce));
	else
		randombytes_buf(d->nonce, sizeof(d->nonce));
	for (i = 0; i < n; i++)
		memcpy(d->signer[i], keys[i]->public, LARCH_PUBLIC_LEN);
	code_signed(&c, d);
	if (c.error != 0)
		return c.error;
	set_id(d, sshbuf_ptr(b) + start, sshbuf_len(b) - start);
	code_evidence(&c, d);
	for (i = 0; i < n; i++) {
		crypto_sign_detached(signature, NULL, d->id, sizeof(d->id),
		    keys[i]->secret);
		larch_codec_fixed(&c, signature);
	}
	larch_codec_require(&c, sshbuf_len(b) - start <= LARCH_MAX_DOCUMENT);
	return larch_codec_end(&c);
}

int
larch_document_parse(struct larch_document **out, const u_char *p, size_t len)
{
	struct larch_codec c = LARCH_CODEC_READ(NULL);
	u_char signatures[2][LARCH_SIGNATURE_LEN];
	struct larch_document *d;
	int r = SSH_ERR_ALLOC_FAIL;

	*out = NULL;
	if (len == 0 || len > LARCH_MAX_DOCUMENT)
		return SSH_ERR_INVALID_FORMAT;
	if ((d = calloc(1, sizeof(*d))) == NULL ||
	    (d->bytes = sshbuf_new()) == NULL ||
	    (c.buf = sshbuf_from(p, len)) == NULL ||
	    (r = sshbuf_put(d->bytes, p, len)) != 0)
		goto out;
	code_signed(&c, d);
	set_id(d, p, len - sshbuf_len(c.buf));
	code_evidence(&c, d);
	larch_codec_bytes(&c, signatures,
	    count_signers(d) * LARCH_SIGNATURE_LEN);
	if ((r = larch_codec_end(&c)) == 0) {
		*out = d;
		d = NULL;
	}
 out:
	sshbuf_free(c.buf);
	larch_document_free(d);
	return r;
}

int
larch_document_verify(const struct larch_document *d)
{
	u_int i, n = count_signers(d);
	const u_char *signatures = sshbuf_ptr(d->bytes) + sshbuf_len(d->bytes) -
	    n * LARCH_SIGNATURE_LEN;

	for (i = 0; i < n; i++) {
		if (crypto_sign_verify_detached(signatures +
		    i * LARCH_SIGNATURE_LEN, d->id, sizeof(d->id),
		    d->signer[i]) != 0)
			return SSH_ERR_SIGNATURE_INVALID;
	}
	return 0;
}

static void
free_arrays(const struct larch_document *d)
{
	uint32_t i;

	switch (d->type) {
	case LARCH_DOC_LIST:
		free(d->list.drops);
		free(d->list.members);
		free(d->list.freezes);
		free(d->list.departures);
		free(d->list.cuts.cut);
		free(d->list.vouches.hash);
		break;
	case LARCH_DOC_SWITCH:
		free(d->to.drops);
		break;
	case LARCH_DOC_UPGRADE:
		free(d->upgrade.hash);
		break;
	case LARCH_DOC_OPEN:
		free(d->open.devices);
		break;
	case LARCH_DOC_PRUNE:
		free(d->prune.cut);
		break;
	case LARCH_DOC_CLOSE:
		for (i = 0; i < d->close.count; i++)
			free(d->close.answers[i].lists);
		free(d->close.answers);
		break;
	default:
		break;
	}
}

void
larch_document_free(struct larch_document *d)
{
	if (d == NULL)
		return;
	free_arrays(d);
	sshbuf_free(d->bytes);
	free(d);
}

int
larch_document_is_history(const struct larch_document *d)
{
	return d->type == LARCH_DOC_LIST || d->type == LARCH_DOC_SWITCH ||
	    d->type == LARCH_DOC_RECEIPTS || d->type == LARCH_DOC_CLOSE;
}

int
larch_document_is_first_list(const struct larch_document *d)
{
	return d->type == LARCH_DOC_LIST &&
	    sodium_is_zero(d->epoch, sizeof(d->epoch));
}

static int
compare_id(const void *id, const void *member)
{
	return memcmp(id, ((const struct larch_member *)member)->id,
	    LARCH_ID_LEN);
}

const struct larch_member *
larch_list_member(const struct larch_list *list,
    const u_char device[LARCH_ID_LEN])
{
	return list->count == 0 ? NULL : bsearch(device, list->members,
	    list->count, sizeof(*list->members), compare_id);
}

int
larch_departure_is_legacy(const struct larch_departure *d)
{
	return !sodium_is_zero(d->manifest, sizeof(d->manifest));
}
