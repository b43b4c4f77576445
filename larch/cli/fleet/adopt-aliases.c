/* SPDX-License-Identifier: ISC */
/*
 * An account can have several names: those on one Host line, its real host
 * name, or a hop in ProxyJump. Retiring the old key would cut off each name
 * that still logs in with it, so those get the split key first.
 */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/cli/fleet/adoption.h"

/* A hop with a port can be named on a command line only as a URI. */
static void
add_hops(struct hosts_list *names, const char *jump)
{
	char *hop, *name, *copy = xstrdup(jump), *rest = copy;

	while ((hop = strsep(&rest, ",")) != NULL) {
		if (*hop == '\0' || strcmp(hop, "none") == 0)
			continue;
		xasprintf(&name, "%s%s", strchr(hop, ':') != NULL &&
		    hosts_after(hop, "ssh://") == NULL ? "ssh://" : "", hop);
		hosts_list_add_new(names, name);
		free(name);
	}
	free(copy);
}

void
adoption_list_others(struct adopter *a)
{
	const struct hosts_settings *s;
	struct hosts_list names = { 0 };
	char *name;
	size_t i;

	hosts_list_extend(&names, &a->fleet.config.names);
	hosts_table_load(&a->others, &a->fleet.runner, &names);
	for (i = 0; i < a->others.n; i++) {
		add_hops(&names, hosts_setting(&a->others.rows[i],
		    "proxyjump"));
	}
	for (i = 0; i < a->n; i++) {
		s = a->hosts[i].where;
		add_hops(&names, hosts_setting(s, "proxyjump"));
		xasprintf(&name, "%s@%s", hosts_setting(s, "user"),
		    hosts_setting(s, "hostname"));
		if (hosts_config_is_concrete(name))
			hosts_list_add_new(&names, name);
		free(name);
	}
	hosts_table_clear(&a->others);
	hosts_table_load(&a->others, &a->fleet.runner, &names);
	hosts_list_clear(&names);
}

static int
has_own_key(const struct adopter *a, const struct hosts_settings *s)
{
	size_t i;

	for (i = 0; i < a->n; i++) {
		if (a->hosts[i].stage >= ADOPTION_TRIED &&
		    hosts_same_destination(a->hosts[i].where, s))
			return 1;
	}
	return 0;
}

/*
 * Only a login shows which key a name uses, and that it reaches the same file.
 * Returns 1 if it needs the old key, 0 if not, and -1 if that is unknown.
 */
static int
needs_old_key(const struct adopter *a, struct adoption *h,
    const struct hosts_settings *s)
{
	struct hosts_authorized there = { 0 };
	struct larch_notice ignored = { "" };
	struct hosts_list lines = { 0 };
	struct hosts_shell shell;
	int r = -1;

	hosts_list_add(&lines, "StrictHostKeyChecking yes");
	adoption_lines(&lines, h, s, ADOPTION_QUIET);
	hosts_shell_open(&shell, &a->fleet.runner, s, &lines,
	    HOSTS_SHELL_TRIAL);
	if (!shell.login.authenticated) {
		/* A name that does not work today loses nothing. */
		if (shell.login.denied || shell.login.unknown_host ||
		    !hosts_list_has(&a->fleet.config.names, s->name))
			r = 0;
	} else if (!hosts_list_has(&shell.login.keys, h->old.fingerprint))
		r = 0;
	else if (hosts_authorized_read(&there, &shell, &ignored) == 0)
		r = hosts_authorized_find(&there, h->key.fingerprint) != NULL;
	if (r == -1) {
		larch_warn(&h->hold, "%s may be the same account, and cannot "
		    "be checked.", s->name);
		hosts_shell_explain(&shell, &h->hold);
	}
	hosts_shell_close(&shell);
	hosts_authorized_clear(&there);
	hosts_list_clear(&lines);
	return r;
}

void
adoption_find_aliases(struct adopter *a, struct adoption *h)
{
	const struct hosts_settings *s;
	size_t i;

	if (h->stage < ADOPTION_TRIED ||
	    hosts_authorized_find(&h->authorized, h->old.fingerprint) == NULL)
		return;
	h->aliases = xcalloc(a->others.n + 1, sizeof(struct hosts_settings *));
	for (i = 0; i < a->others.n && h->hold.text[0] == '\0'; i++) {
		s = &a->others.rows[i];
		if (!hosts_same_account(s, h->where) || has_own_key(a, s) ||
		    needs_old_key(a, h, s) != 1)
			continue;
		if (hosts_config_is_concrete(s->destination))
			h->aliases[h->naliases++] = s;
		else
			larch_warn(&h->hold, "A ProxyJump reaches this account "
			    "as %s, with the old key. Write %s there instead.",
			    s->name, h->where->name);
	}
}
