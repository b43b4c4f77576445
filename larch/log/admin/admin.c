/* SPDX-License-Identifier: ISC */
/* The operator's everyday commands. */

#include "includes.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <sodium.h>

#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/owner/code.h"
#include "larch/log/store/folder.h"
#include "larch/log/admin/larchd.h"
#include "larch/log/net/tls.h"
#include "util/jsonout.h"
#include "util/rfc3339.h"

static void
open_live(struct folder *f, const struct options *o, int flags)
{
	folder_open(f, o->state, o->database, NULL, flags);
	folder_require_live(f);
}

/* Could a device connect to this? Brackets mark an IPv6 address. */
static int
host_valid(char *host)
{
	struct in6_addr v6;
	struct in_addr v4;

	if (*host == '[')
		return inet_pton(AF_INET6, cleanhostname(host), &v6) == 1 &&
		    !IN6_IS_ADDR_UNSPECIFIED(&v6);
	if (host[strspn(host, "0123456789.")] == '\0')
		return inet_pton(AF_INET, host, &v4) == 1 &&
		    v4.s_addr != htonl(INADDR_ANY);
	return valid_domain(host, 0, NULL);
}

/*
 * Copies --url without a final slash, or exits if it cannot work. Returns its
 * host, which the caller frees.
 */
static char *
parse_url(const char *text, char url[LARCH_MAX_URL + 1])
{
	size_t len = strlcpy(url, text, LARCH_MAX_URL + 1);
	char *authority, *host, *port;

	if (len > 0 && len <= LARCH_MAX_URL && url[len - 1] == '/')
		url[len - 1] = '\0';
	if (len > LARCH_MAX_URL || !larch_url_valid(url))
		fatal("--url takes the address that devices will use, as "
		    "https://HOST:PORT");
	port = authority = xstrdup(url + strlen("https://"));
	authority[strcspn(authority, "/")] = '\0';
	if ((host = hpdelim(&port)) == NULL || !host_valid(host))
		fatal("--url must name a host that devices can reach, with an "
		    "IPv6 address in square brackets");
	if (port != NULL && strtonum(port, 1, 65535, NULL) == 0)
		fatal("--url takes a port from 1 to 65535");
	/* host_valid() has cut off the closing bracket. */
	host = xstrdup(host + (*host == '['));
	free(authority);
	return host;
}

void
larchd_invite(const struct options *o)
{
	struct larch_invitation code = { .logs.count = 1 };
	struct invitation inv = { 0 };
	struct folder f;
	char *text;
	uint64_t now = time(NULL);
	int r, lifetime = convtime(o->expires);

	free(parse_url(o->url, code.logs.log[0].url));
	if (lifetime <= 0)
		fatal("--expires takes a time such as 30m, 12h or 7d");

	open_live(&f, o, 0);
	memcpy(code.logs.log[0].id, f.keyring.log_id, LARCH_HASH_LEN);
	randombytes_buf(code.token, sizeof(code.token));
	if ((r = larch_invitation_format(&code, &text)) != 0)
		fatal("cannot write the invitation: %s", larch_err(r));
	larch_token_hash(code.token, inv.token);
	inv.expires = now + lifetime;
	if ((r = store_begin(&f.store, 1)) == 0)
		r = store_invitation_add(&f.store, &inv, now);
	if (store_end(&f.store, r) != 0)
		fatal("%s", db_error(f.store.db));
	printf("%s\n", text);
	freezero(text, strlen(text));
	explicit_bzero(&code, sizeof(code));
	folder_close(&f);
}

static const char *
state_of(const struct account_row *a)
{
	if (a->suspended)
		return "suspended";
	if (a->idle)
		return "idle";
	return a->locked ? "locked" : "active";
}

static void
print_account(const struct account_summary *s, u_int json)
{
	const struct account_row *a = &s->account;
	char owner[2 * sizeof(a->owner) + 1];

	sodium_bin2hex(owner, sizeof(owner), a->owner, sizeof(a->owner));
	if (json) {
		jsonout_print(jsonout_pack("{sI sb sI sI sI sI sb sb ss sb}",
		    "account", (json_int_t)a->number, "suspended", a->suspended,
		    "devices", (json_int_t)s->devices,
		    "records", (json_int_t)s->records,
		    "created", (json_int_t)a->created,
		    "last_used", (json_int_t)s->last_used,
		    "locked", a->locked != 0, "idle", a->idle != 0,
		    "owner_key", owner, "owner_confirmed",
		    !sodium_is_zero(a->confirmed, sizeof(a->confirmed))),
		    JSON_COMPACT);
		return;
	}
	printf("%-8" PRIu64 " %-10s %7" PRIu64 " %9" PRIu64
	    "  %-20s  %-20s  %s\n", a->number, state_of(a), s->devices,
	    s->records, rfc3339_format(a->created).s,
	    s->last_used == 0 ? "never" : rfc3339_format(s->last_used).s,
	    owner);
}

void
larchd_accounts(const struct options *o)
{
	struct account_summary s = { 0 };
	struct folder f;
	int r;

	open_live(&f, o, 0);
	if (!o->json)
		printf("%-8s %-10s %7s %9s  %-20s  %-20s  %s\n", "ACCOUNT",
		    "STATE", "DEVICES", "RECORDS", "CREATED", "LAST USED",
		    "OWNER'S KEY");
	while ((r = store_account_next(&f.store, s.account.number, &s)) == 0)
		print_account(&s, o->json);
	if (r != DB_NO_ROW)
		fatal("%s", db_error(f.store.db));
	folder_close(&f);
}

/* Reads an id as the log prints it, however it was spaced. */
static int
parse_id(const char *text, u_char id[LARCH_ID_LEN])
{
	size_t len;

	return sodium_hex2bin(id, LARCH_ID_LEN, text, strlen(text), " \t\r\n",
	    &len, NULL) == 0 && len == LARCH_ID_LEN;
}

static void __attribute__((noreturn))
no_account(const char *operand)
{
	fatal("there is no account or device \"%s\"; \"larchd accounts\" "
	    "lists the accounts", operand);
}

/* The operand is an account's number, or a device id as the log prints it. */
static int
find_account(struct store *store, const char *operand, struct account_row *a)
{
	u_char id[LARCH_ID_LEN];
	struct device d;
	const char *bad;
	int r;

	if (parse_id(operand, id)) {
		if ((r = store_device_named(store, id, &d)) != 0)
			return r;
		return store_account_get(store, d.account, a);
	}
	return store_account_get(store, strtonum(operand, 1, INT64_MAX, &bad),
	    a);
}

static void
set_suspended(const struct options *o, int suspended)
{
	struct account_row a = { 0 };
	struct folder f;
	int r;

	open_live(&f, o, 0);
	if ((r = store_begin(&f.store, 1)) == 0 &&
	    (r = find_account(&f.store, o->operand, &a)) == 0) {
		a.suspended = suspended;
		r = store_account_save(&f.store, &a);
	}
	if ((r = store_end(&f.store, r)) == DB_NO_ROW)
		no_account(o->operand);
	if (r != 0)
		fatal("%s", db_error(f.store.db));
	printf("Account %" PRIu64 " is %s.\n", a.number,
	    suspended ? "suspended" : "active");
	folder_close(&f);
}

void
larchd_suspend(const struct options *o)
{
	set_suspended(o, 1);
}

void
larchd_resume(const struct options *o)
{
	set_suspended(o, 0);
}

/* A fatal() leaves the transaction unfinished, and so changes nothing. */
static int
confirm_owner(struct store *store, struct account_row *a,
    const u_char key[LARCH_ID_LEN])
{
	struct account_row owned;
	int r;

	if (a->restored == 0)
		fatal("account %" PRIu64 " has never been restored, so it "
		    "needs no confirmation", a->number);
	if ((r = store_account_find(store, key, &owned)) == DB_NO_ROW ||
	    (r == 0 && owned.number != a->number))
		fatal("that is not an owner's key of account %" PRIu64 "; ask "
		    "the owner for the line that \"ssh-larch approve --owner "
		    "--restored\" prints", a->number);
	if (r != 0)
		return r;
	memcpy(a->confirmed, key, sizeof(a->confirmed));
	return store_account_save(store, a);
}

void
larchd_confirm_owner(const struct options *o)
{
	struct account_row a = { 0 };
	u_char key[LARCH_ID_LEN];
	struct folder f;
	int r;

	if (!parse_id(o->second_operand, key))
		fatal("KEY-ID takes the %d hexadecimal digits that the owner "
		    "was shown", 2 * LARCH_ID_LEN);
	open_live(&f, o, 0);
	if ((r = store_begin(&f.store, 1)) == 0 &&
	    (r = find_account(&f.store, o->operand, &a)) == 0)
		r = confirm_owner(&f.store, &a, key);
	if ((r = store_end(&f.store, r)) == DB_NO_ROW)
		no_account(o->operand);
	if (r != 0)
		fatal("%s", db_error(f.store.db));
	printf("That key may now open account %" PRIu64 ". Its owner runs\n"
	    "\"ssh-larch approve --owner --restored\" again.\n", a.number);
	folder_close(&f);
}

void
larchd_acknowledge(const struct options *o)
{
	struct folder f;
	int r;

	open_live(&f, o, 0);
	if ((r = store_begin(&f.store, 1)) == 0)
		r = store_acknowledge(&f.store);
	if (store_end(&f.store, r) != 0)
		fatal("%s", db_error(f.store.db));
	printf("The health check no longer reports a step back in time.\n");
	folder_close(&f);
}

void
larchd_rotate(const struct options *o)
{
	struct tls old = { 0 };
	struct folder f;
	char *path, *host = NULL, url[LARCH_MAX_URL + 1];
	int known;

	if (o->url != NULL)
		host = parse_url(o->url, url);
	open_live(&f, o, 0);
	old.cert = old.key = path = folder_file(&f, FOLDER_TLS);
	known = access(path, F_OK) == 0 && tls_load(&old) == 0;
	tls_generate(path, 1, host, known ? &old : NULL);
	free(host);
	if (known && store_tls_withdraw(&f.store, old.pin) != 0)
		fatal("%s", db_error(f.store.db));
	printf("%s has a new key. A larchd that uses it switches within a "
	    "second,\nand devices follow by themselves.\n", path);
	SSL_CTX_free(old.ctx);
	free(path);
	folder_close(&f);
}
