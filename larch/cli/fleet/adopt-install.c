/* SPDX-License-Identifier: ISC */
/* The first step of adopt: gives a host a split key, and tries it. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "xmalloc.h"

#include "larch/cli/fleet/adoption.h"
#include "larch/cli/register.h"

enum verdict {
	VERDICT_WORKS,
	VERDICT_REFUSED,	/* by the server */
	VERDICT_FAILED		/* and the host's fault says why */
};

/* Finds the newest key of this type that has the host's name. */
static const struct larch_listed_key *
find_key(const struct adopter *a, const struct adoption *h, int plain)
{
	const struct larch_keylist *keys = &a->fleet.keys;
	const struct larch_listed_key *k;
	uint32_t i = keys->count;
	char *public;
	int is_plain;

	while (i > 0) {
		k = &keys->entries[--i];
		if (strcmp(k->name, h->where->name) != 0 ||
		    (public = fleet_public_key(k, &is_plain)) == NULL)
			continue;
		free(public);
		if (is_plain == plain)
			return k;
	}
	return NULL;
}

int
adoption_has_key(const struct adopter *a, const struct adoption *h)
{
	return find_key(a, h, 0) != NULL || find_key(a, h, 1) != NULL;
}

static int
use_key(struct adoption *h, const struct larch_listed_key *key)
{
	h->key = *key;
	free(h->public);
	if ((h->public = fleet_public_key(key, &h->plain)) == NULL)
		return larch_fail(&h->fault, "%s does not hold the split key.",
		    key->path);
	return 0;
}

/* Once the log has failed, the other hosts do not wait for it in turn. */
static int
make_key(struct adopter *a, struct adoption *h, int plain)
{
	struct cli *cli = a->fleet.cli;
	struct larch_listed_key key;
	struct larch_notice *cause = &a->no_key[plain];
	int r = -1;

	pthread_mutex_lock(&a->mutex);
	if (cause->text[0] == '\0') {
		cli->notice.text[0] = '\0';
		r = register_unattended(cli, h->where->name, plain ?
		    LARCH_KEY_ECDSA : LARCH_KEY_SK,
		    a->passphrase == NULL ? "" : a->passphrase, &key);
		a->made_key |= r == 0;
		if (r != 0) {
			*cause = cli->notice;
			cli->notice.text[0] = '\0';
		}
	}
	if (r != 0)
		larch_warn(&h->fault, "Cannot make a key. %s", cause->text);
	pthread_mutex_unlock(&a->mutex);
	return r == 0 ? use_key(h, &key) : -1;
}

static int
get_key(struct adopter *a, struct adoption *h, int plain)
{
	const struct larch_listed_key *key = find_key(a, h, plain);

	return key != NULL ? use_key(h, key) : make_key(a, h, plain);
}

static int
is_installed(const struct adoption *h, const struct larch_listed_key *key)
{
	return key != NULL &&
	    hosts_authorized_find(&h->authorized, key->fingerprint) != NULL;
}

/*
 * Works out which key is the old one. After the split key has been installed,
 * the memo holds: a key that logs in later, once the old one is gone, is one of
 * the others that must stay.
 */
static int
find_old_key(struct adopter *a, struct adoption *h, const char *used)
{
	const struct larch_device *d = &a->fleet.cli->device;
	int r = 0;

	pthread_mutex_lock(&a->mutex);
	hosts_memo_load(&h->old, d, h->where);
	if (fleet_key(&a->fleet, used) == NULL &&
	    (h->old.fingerprint[0] == '\0' ||
	    (!is_installed(h, find_key(a, h, 0)) &&
	    !is_installed(h, find_key(a, h, 1))))) {
		strlcpy(h->old.fingerprint, used, sizeof(h->old.fingerprint));
		h->old.listed = hosts_authorized_find(&h->authorized, used) !=
		    NULL;
		if (!a->dry_run)
			r = hosts_memo_save(&h->old, d, h->where, &h->fault);
	}
	pthread_mutex_unlock(&a->mutex);
	return r;
}

/* The key that logged in, or "" for a password or a certificate. */
static const char *
key_used(const struct hosts_transcript *t)
{
	return t->keys.n == 0 || t->certificate ? "" : t->keys.v[0];
}

static int
survey(struct adopter *a, struct adoption *h, struct hosts_shell *today)
{
	const struct hosts_transcript *t = &today->login;

	if (today->state == HOSTS_SHELL_FAILED) {
		larch_warn(&h->fault, "Cannot log in.");
		hosts_shell_explain(today, &h->fault);
		return -1;
	}
	if (t->keys.n > 1)
		return larch_fail(&h->fault, "The host wants several keys at "
		    "each login. Use \"ssh-larch register\", and choose which "
		    "of them to replace.");
	h->barred = today->state == HOSTS_SHELL_BARRED;
	h->several_steps = t->several_steps;
	h->takes_sk = t->takes_sk;
	h->keyless = hosts_after(t->method, "gssapi") != NULL ||
	    strcmp(t->method, "hostbased") == 0;
	if ((!h->barred &&
	    hosts_authorized_read(&h->authorized, today, &h->fault) != 0) ||
	    find_old_key(a, h, key_used(t)) != 0)
		return -1;
	h->stage = ADOPTION_SEEN;
	return 0;
}

/*
 * Logs in with these lines. If the key loses, "rival" tells whether something
 * else got in, and a failure is explained in "why".
 */
static enum verdict
attempt(const struct adopter *a, const struct adoption *h, int which,
    int *rival, struct larch_notice *why)
{
	struct hosts_shell shell;
	enum verdict v = VERDICT_FAILED;

	*rival = 0;
	why->text[0] = '\0';
	if (adoption_log_in(&shell, a, h, ADOPTION_KEY | which,
	    HOSTS_SHELL_TRIAL))
		v = VERDICT_WORKS;
	else if (hosts_transcript_proves(&shell.login, h->key.fingerprint)) {
		larch_warn(why, "It is let in, but gets no shell.");
		hosts_shell_explain(&shell, why);
	} else {
		*rival = shell.login.authenticated;
		if (hosts_transcript_refused(&shell.login, h->key.path))
			v = VERDICT_REFUSED;
		hosts_shell_explain(&shell, why);
	}
	hosts_shell_close(&shell);
	return v;
}

/* Finds the fewest lines with which ssh logs in by the split key. */
static enum verdict
try_key(const struct adopter *a, struct adoption *h)
{
	struct larch_notice why;
	enum verdict v;
	int rival, ignored;

	if ((v = attempt(a, h, 0, &rival, &why)) == VERDICT_WORKS)
		return v;
	if (rival && (v = attempt(a, h, ADOPTION_NARROW, &rival, &why)) ==
	    VERDICT_WORKS)
		h->narrowed = 1;
	else if (rival && (v = attempt(a, h, ADOPTION_NARROW | ADOPTION_ALONE,
	    &ignored, &why)) == VERDICT_WORKS)
		h->outranked = 1;
	if (v == VERDICT_FAILED)
		larch_warn(&h->fault, "The split key did not log in. %s",
		    why.text);
	return v;
}

/* A new line that the server turns down is taken out again. */
static enum verdict
offer_key(struct adopter *a, struct adoption *h, struct hosts_shell *today,
    int plain)
{
	const char *fingerprint = h->key.fingerprint;
	const char *used = key_used(&today->login);
	enum verdict v;
	int r, added;

	if ((r = get_key(a, h, plain)) != 0)
		return VERDICT_FAILED;
	if ((added = !h->barred && !is_installed(h, &h->key))) {
		pthread_rwlock_rdlock(&a->files);
		r = hosts_authorized_add(&h->authorized, today, h->public,
		    fingerprint, used, &h->fault);
		pthread_rwlock_unlock(&a->files);
	}
	if (r != 0)
		return VERDICT_FAILED;
	if ((v = try_key(a, h)) == VERDICT_REFUSED && added) {
		pthread_rwlock_wrlock(&a->files);
		r = hosts_authorized_remove(&h->authorized, today, fingerprint,
		    NULL, &h->fault);
		pthread_rwlock_unlock(&a->files);
	}
	return r == 0 ? v : VERDICT_FAILED;
}

/* Does today's login already use the host's own split key, as it should? */
static int
already_adopted(const struct adopter *a, struct adoption *h,
    const struct hosts_transcript *t)
{
	const struct larch_listed_key *key = fleet_key(&a->fleet, key_used(t));
	struct hosts_list lines = { 0 };
	size_t missing;

	if (key == NULL || hosts_key_rank(h->where, key->path) != 1 ||
	    strcasecmp(hosts_host_part(key->name),
	    hosts_host_part(h->where->name)) != 0 || use_key(h, key) != 0)
		return 0;
	adoption_lines(&lines, h, h->where, ADOPTION_KEY);
	missing = lines.n;
	hosts_list_clear(&lines);
	return missing == 0;
}

static void
install(struct adopter *a, struct adoption *h, struct hosts_shell *today)
{
	const struct larch_listed_key *plain_key = find_key(a, h, 1);
	int plain = !h->takes_sk || is_installed(h, plain_key) ||
	    (h->barred && plain_key != NULL);
	enum verdict v;

	if (a->dry_run) {
		h->plain = plain;
		return;
	}
	/* A server may announce sk keys, and still not take them from us. */
	if ((v = offer_key(a, h, today, plain)) == VERDICT_REFUSED && !plain &&
	    !h->barred)
		v = offer_key(a, h, today, 1);
	if (v == VERDICT_WORKS)
		h->stage = ADOPTION_TRIED;
	if (v != VERDICT_REFUSED)
		return;
	h->by_hand = 1;
	if (h->barred)
		larch_warn(&h->fault, "The host lets us run no shell command, "
		    "as on a forge. Add the key below to your account there, "
		    "and run this command again.");
	else
		larch_warn(&h->fault, "The host refused the split key. It may "
		    "take its keys from somewhere other than %s, or allow no "
		    "ECDSA. Have the key below authorized, and run this "
		    "command again.", HOSTS_AUTHORIZED);
}

void
adoption_install(struct adopter *a, struct adoption *h)
{
	struct hosts_shell today;

	hosts_shell_open(&today, &a->fleet.runner, h->where, NULL,
	    HOSTS_SHELL_TRIAL);
	if (survey(a, h, &today) == 0) {
		if (already_adopted(a, h, &today.login))
			h->stage = ADOPTION_RECORDED;
		else if (h->fault.text[0] == '\0')
			install(a, h, &today);
	}
	hosts_shell_close(&today);
}
