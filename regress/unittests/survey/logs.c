/* SPDX-License-Identifier: ISC */
/* Logs that answer in the place of the client's calls. */

#include "includes.h"

#include <pthread.h>
#include <stdio.h>

#include "sshbuf.h"

#include "stage.h"

#define PAGE_BYTES	(512 * 1024)

int	__wrap_larch_exchange(struct larch_client *,
	    const struct larch_request *, struct larch_reply *);
int	__wrap_larch_call(struct larch_client *, const struct larch_request *,
	    struct larch_reply *);
int	__wrap_larch_client_learn(struct larch_client *, u_char *);
int64_t	__wrap_larch_now_ms(void);

static struct stage_log logs[NLOGS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Time passes only for a thread that waits for a slow log. */
static _Thread_local int64_t now = 1;

int64_t
__wrap_larch_now_ms(void)
{
	return now;
}

struct stage_log *
at(int name)
{
	return &logs[name - 'A'];
}

struct larch_logs
logs_of(const char *names)
{
	struct larch_logs out = { 0 };

	while (*names != '\0')
		out.log[out.count++] = at(*names++)->log;
	return out;
}

void
logs_reset(void)
{
	u_char seed[LARCH_SEED_LEN] = { 0 };
	struct stage_log *l;

	for (l = logs; l < logs + NLOGS; l++) {
		larch_ledger_clear(&l->ledger);
		memset(l, 0, sizeof(*l));
		seed[0]++;
		larch_key_from_seed(&l->key, seed);
		larch_log_id(l->key.public, l->log.id);
		snprintf(l->log.url, sizeof(l->log.url), "https://%c.example",
		    (int)('a' + (l - logs)));
		l->keeper = (struct larch_keeper){
			.ledger = &l->ledger, .log = l->log.id,
			.holdings = l->holdings
		};
	}
}

void
behave(const char *names, enum conduct conduct)
{
	while (*names != '\0')
		at(*names++)->conduct = conduct;
}

void
introduce(const char *names, const struct larch_key *key)
{
	struct stage_log *l;

	for (; *names != '\0'; names++) {
		if ((l = at(*names))->has_account)
			continue;
		l->has_account = l->keeper.introduced = 1;
		larch_key_id(key->public, l->owner);
	}
}

static void
erase(struct stage_log *l)
{
	const struct larch_epoch *e;
	uint32_t i;

	for (i = 0; i < l->keeper.nholdings; i++) {
		e = larch_ledger_epoch(&l->ledger, l->holdings[i].list);
		l->holdings[i].erased |=
		    larch_change_erases(&l->ledger, e, l->log.id);
	}
}

void
give(const char *names, const struct larch_document *d)
{
	for (; *names != '\0'; names++) {
		ASSERT_INT_EQ(larch_ledger_copy(&at(*names)->ledger, d, NULL),
		    0);
		erase(at(*names));
	}
}

int
holds(int name, const struct larch_document *d)
{
	return larch_ledger_find(&at(name)->ledger, d->id) != NULL;
}

static int
is_owner(const struct stage_log *l, const u_char asker[LARCH_ID_LEN])
{
	const struct larch_epoch *active[NCODES];
	u_int count = larch_change_owners(active, NCODES, &l->keeper, l->owner);
	u_char id[LARCH_ID_LEN];

	if (count == 0)
		return memcmp(l->owner, asker, LARCH_ID_LEN) == 0;
	while (count-- > 0) {
		larch_key_id(active[count]->key, id);
		if (memcmp(id, asker, sizeof(id)) == 0)
			return 1;
	}
	return 0;
}

static const char *
take(struct stage_log *l, const struct sshbuf *b, enum larch_bearer bearer)
{
	struct larch_document *d;
	const char *fault = NULL;

	ASSERT_INT_EQ(larch_document_parse(&d, sshbuf_ptr(b), sshbuf_len(b)),
	    0);
	if (l->conduct != DEAF && larch_ledger_find(&l->ledger,
	    d->id) == NULL &&
	    (fault = larch_change_fault(&l->keeper, d, bearer)) == NULL &&
	    larch_ledger_copy(&l->ledger, d, NULL) != 0)
		fault = l->ledger.fault;
	larch_document_free(d);
	erase(l);
	return fault == NULL ? "" : fault;
}

static void
find_stops(const struct stage_log *l, struct larch_standing *s)
{
	const u_char *const devices[] = { laptop, desktop };
	const struct larch_epoch *e;
	u_int i, flags;

	s->stops = calloc(2, sizeof(*s->stops));
	for (i = 0; i < 2; i++) {
		for (flags = 0, e = l->ledger.epochs; e != NULL; e = e->next)
			flags |= larch_epoch_seat(e, devices[i])->member.flags;
		if (flags & LARCH_MEMBER_REVOKED)
			memcpy(s->stops[s->nstops++], devices[i], LARCH_ID_LEN);
	}
}

static void
fill_page(const struct stage_log *l, uint32_t skip, struct larch_bundle *page)
{
	const struct sshbuf *bytes;
	size_t size = 0;

	page->documents = calloc(LARCH_MAX_PAGE, sizeof(*page->documents));
	if (l->conduct == DRIPPING) {
		page->documents[page->count++] = sshbuf_from("rubbish", 7);
		return;
	}
	while (skip < l->ledger.count && page->count < LARCH_MAX_PAGE &&
	    size < PAGE_BYTES) {
		bytes = l->ledger.documents[skip++]->bytes;
		size += sshbuf_len(bytes);
		page->documents[page->count++] =
		    sshbuf_from(sshbuf_ptr(bytes), sshbuf_len(bytes));
	}
}

static void
documents(struct stage_log *l, const struct larch_request *req,
    const u_char asker[LARCH_ID_LEN], struct larch_report *report)
{
	const struct larch_offer *offer = larch_offer_of(req);
	struct larch_keeper keeper = l->keeper;
	struct larch_ledger padded;
	uint32_t i;

	report->nverdicts = offer->bundle.count;
	report->verdicts = calloc(report->nverdicts + 1,
	    sizeof(*report->verdicts));
	for (i = 0; i < report->nverdicts; i++)
		strlcpy(report->verdicts[i].text, take(l,
		    offer->bundle.documents[i], req->route == LARCH_DOCUMENTS ?
		    LARCH_FROM_ANYONE : LARCH_FROM_OWNER), LARCH_MAX_TEXT);
	if (l->conduct == DRIPPING) {
		padded = (struct larch_ledger){ .count = LARCH_MAX_DOCUMENTS };
		keeper.ledger = &padded;
	}
	find_stops(l, &report->standing);
	report->standing.locked = l->keeper.locked;
	ASSERT_INT_EQ(larch_standing_make(&report->standing, &keeper, asker,
	    offer->challenge, &l->key), 0);
	fill_page(l, offer->skip, &report->page);
}

static void
roster(const struct stage_log *l, struct larch_reply *rep)
{
	struct larch_roster *out = larch_roster_of(rep);
	const struct larch_epoch *e = l->ledger.epochs;
	struct larch_device_info *info;
	const struct larch_member *m;

	while (e != NULL &&
	    larch_epoch_state(&l->keeper, e) != LARCH_EPOCH_SERVING)
		e = e->next;
	out->devices = calloc(2, sizeof(*out->devices));
	out->shares = calloc(2, sizeof(*out->shares));
	for (; e != NULL && rep->count < 2; rep->count++) {
		m = &e->seats[rep->count].member;
		info = &out->devices[rep->count];
		memcpy(info->id, m->id, sizeof(m->id));
		if (m->flags & LARCH_MEMBER_REVOKED)
			info->flags = LARCH_DEVICE_REVOKED;
		info->hourly_limit = m->hourly_limit;
		info->chain.count = l->records;
		info->last_used = l->last_used;
		memcpy(info->commitment, m->archive.commitment,
		    sizeof(info->commitment));
		memcpy(info->wrap, m->archive.wrap, sizeof(info->wrap));
		memcpy(out->shares[rep->count], m->share, sizeof(m->share));
	}
}

static void
absence(const struct stage_log *l, const struct larch_request *req,
    const u_char asker[LARCH_ID_LEN], struct larch_reply *rep)
{
	if (l->has_account)
		rep->error = LARCH_ERR_CONFLICT;
	else
		larch_absence_make(larch_absence_of(rep), asker, req->challenge,
		    l->conduct == IMPOSTOR ? &at('A')->key : &l->key);
}

static void
answer(struct stage_log *l, const struct larch_request *req,
    const u_char asker[LARCH_ID_LEN], struct larch_reply *rep)
{
	if (l->hook != NULL)
		l->hook(l);
	if (req->route == LARCH_OWNER_ABSENCE)
		absence(l, req, asker, rep);
	else if (!l->has_account || l->conduct == REFUSING ||
	    (l->conduct != DEAF &&
	    larch_route_signer(req->route) == LARCH_BY_OWNER &&
	    !is_owner(l, asker)))
		rep->error = LARCH_ERR_UNAUTHORIZED;
	else if (req->route == LARCH_OWNER_DEVICES_V2)
		roster(l, rep);
	else if (req->route == LARCH_DOCUMENTS ||
	    req->route == LARCH_OWNER_DOCUMENTS)
		documents(l, req, asker, larch_report_of(rep));
	else
		rep->error = LARCH_ERR_NOT_FOUND;
}

/* Returns NULL, with a notice, if the log gives no reply. */
static struct stage_log *
reach(struct larch_client *c)
{
	struct stage_log *l = at(c->log->url[strlen("https://")] & ~0x20);

	l->requests++;
	if (l->conduct == HUNG) {
		ASSERT_INT_EQ(c->deadline > now, 1);
		now = c->deadline;
	} else if (l->conduct == DRIPPING)
		now += 1000;
	if (!(c->unreachable = l->conduct == DOWN || l->conduct == HUNG))
		return l;
	larch_warn(c->notice, "Cannot reach the log at %s.", c->log->url);
	return NULL;
}

int
__wrap_larch_exchange(struct larch_client *c, const struct larch_request *req,
    struct larch_reply *rep)
{
	u_char asker[LARCH_ID_LEN];
	struct stage_log *l;

	*rep = (struct larch_reply){ .route = req->route };
	larch_key_id(c->key->public, asker);
	pthread_mutex_lock(&lock);
	if ((l = reach(c)) != NULL)
		answer(l, req, asker, rep);
	pthread_mutex_unlock(&lock);
	return l == NULL ? -1 : 0;
}

int
__wrap_larch_call(struct larch_client *c, const struct larch_request *req,
    struct larch_reply *rep)
{
	if (__wrap_larch_exchange(c, req, rep) != 0)
		return -1;
	return rep->error == LARCH_OK ? 0 : larch_refused(c, rep);
}

int
__wrap_larch_client_learn(struct larch_client *c, u_char *id)
{
	const struct stage_log *l = reach(c);

	if (l == NULL)
		return -1;
	memcpy(id, l->log.id, LARCH_HASH_LEN);
	return 0;
}
