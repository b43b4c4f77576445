/* SPDX-License-Identifier: ISC */
/* The lines of ssh_config that adopt tries, and then writes. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/cli/fleet/adoption.h"

#define SK_TYPE		"sk-ecdsa-sha2-nistp256@openssh.com"
#define PLAIN_TYPE	"ecdsa-sha2-nistp256"
#define OTHER_METHODS	"gssapi-with-mic,hostbased,keyboard-interactive," \
			"password"

static int
is_set_to(const struct hosts_settings *s, const char *keyword,
    const char *value)
{
	return strcmp(hosts_setting(s, keyword), value) == 0;
}

static void
add_path(struct hosts_list *lines, const char *keyword, const char *path,
    int has_tokens)
{
	char *word = hosts_config_quote(path, has_tokens);

	hosts_list_add(lines, "%s %s", keyword, word);
	free(word);
}

/*
 * Programs that run a stock ssh need our provider. But there is only one for a
 * host, so it must not displace that of a real token.
 */
static int
can_set_provider(const struct adoption *h, const struct hosts_settings *s)
{
	size_t i;

	for (i = 0; i < h->authorized.n; i++) {
		if (h->authorized.keys[i].is_token)
			return 0;
	}
	return !h->plain && (is_set_to(s, "securitykeyprovider", "internal") ||
	    is_set_to(s, "securitykeyprovider", ""));
}

/* A host that was set up for passwords or Kerberos must try keys first. */
static void
add_method_lines(struct hosts_list *lines, const struct adoption *h,
    const struct hosts_settings *s)
{
	const char *methods = hosts_setting(s, "preferredauthentications");

	if (is_set_to(s, "pubkeyauthentication", "false"))
		hosts_list_add(lines, "PubkeyAuthentication yes");
	if (*methods == '\0' ? h->keyless :
	    hosts_after(methods, "publickey") == NULL &&
	    hosts_after(methods, "psipk") == NULL)
		hosts_list_add(lines, "PreferredAuthentications publickey,%s",
		    *methods == '\0' ? OTHER_METHODS : methods);
}

static void
add_key_lines(struct hosts_list *lines, const struct adoption *h,
    const struct hosts_settings *s)
{
	if (hosts_key_rank(s, h->key.path) != 1 ||
	    !is_set_to(s, "identitiesonly", "yes")) {
		add_path(lines, "IdentityFile", h->key.path, 1);
		hosts_list_add(lines, "IdentitiesOnly yes");
		if (can_set_provider(h, s))
			add_path(lines, "SecurityKeyProvider", LARCH_PROVIDER,
			    0);
	}
	add_method_lines(lines, h, s);
}

void
adoption_lines(struct hosts_list *lines, const struct adoption *h,
    const struct hosts_settings *s, int which)
{
	if (which & ADOPTION_KEY)
		add_key_lines(lines, h, s);
	if (which & (ADOPTION_NARROW | ADOPTION_WIDEN))
		hosts_list_add(lines, "PubkeyAcceptedAlgorithms %s%s",
		    which & ADOPTION_WIDEN ? "+" : "",
		    h->plain ? PLAIN_TYPE : SK_TYPE);
	if (which & ADOPTION_ALONE) {
		hosts_list_add(lines, "IdentityAgent none");
		hosts_list_add(lines, "PKCS11Provider none");
	}
	if ((which & ADOPTION_QUIET) && !h->several_steps) {
		hosts_list_add(lines, "PasswordAuthentication no");
		hosts_list_add(lines, "KbdInteractiveAuthentication no");
	}
}

void
adoption_add_key_block(struct hosts_edit *e, const struct adoption *h,
    const struct hosts_settings *s, struct larch_notice *fault)
{
	struct hosts_list lines = { 0 }, remark = { 0 };
	char *heading;

	add_key_lines(&lines, h, s);
	if (h->plain)
		add_path(&remark, "A stock OpenSSH client also needs: "
		    "PKCS11Provider", LARCH_MODULE, 0);
	else if (!can_set_provider(h, s))
		add_path(&remark, "A stock OpenSSH client also needs: "
		    "SecurityKeyProvider", LARCH_PROVIDER, 0);
	xasprintf(&heading, "ssh-larch adopt: the split key for %s.", s->name);
	if (lines.n > 0)
		hosts_edit_add(e, s, &lines, hosts_block_text(s, heading,
		    &lines, remark.n > 0 ? remark.v[0] : NULL), fault);
	free(heading);
	hosts_list_clear(&lines);
	hosts_list_clear(&remark);
}

static char *
narrow_block(const struct adoption *h, struct hosts_list *lines)
{
	adoption_lines(lines, h, h->where, ADOPTION_NARROW);
	return hosts_block_text(h->where, "ssh-larch adopt: without this, an "
	    "older key would log in unrecorded.", lines, NULL);
}

void
adoption_add_narrow_block(struct hosts_edit *e, struct adoption *h)
{
	struct hosts_list lines = { 0 };
	char *text = narrow_block(h, &lines);

	hosts_edit_add(e, h->where, &lines, text, &h->fault);
	hosts_list_clear(&lines);
}

int
adoption_is_narrowed(const struct adopter *a, const struct adoption *h)
{
	struct hosts_list lines = { 0 };
	char *text = narrow_block(h, &lines);
	int present = hosts_block_present(&a->fleet.config, text);

	free(text);
	hosts_list_clear(&lines);
	return present;
}

int
adoption_log_in(struct hosts_shell *shell, const struct adopter *a,
    const struct adoption *h, int which, enum hosts_shell_use use)
{
	struct hosts_list lines = { 0 };

	adoption_lines(&lines, h, h->where, which | ADOPTION_QUIET);
	hosts_shell_open(shell, &a->fleet.runner, h->where, &lines, use);
	hosts_list_clear(&lines);
	/* A key whose sessions cannot do what the old one's did is no heir. */
	return hosts_transcript_proves(&shell->login, h->key.fingerprint) &&
	    (shell->state == HOSTS_SHELL_READY ||
	    (shell->state == HOSTS_SHELL_BARRED && h->barred));
}
