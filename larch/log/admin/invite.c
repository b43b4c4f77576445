/* SPDX-License-Identifier: ISC */
/* "larchd invite" and "larchd cancel": the operator's invitations. */

#include "includes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <sodium.h>

#include "log.h"
#include "misc.h"
#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/log/admin/larchd.h"
#include "larch/log/admin/lookup.h"
#include "larch/log/admin/people.h"
#include "larch/log/store/folder.h"
#include "larch/owner/code.h"
#include "util/csvout.h"
#include "util/rfc3339.h"

/* The invitations that one command makes: all of them, or none. */
struct issue {
	struct folder folder;
	struct larch_invitation code;	/* all but the token is shared */
	uint64_t now, expires;
	struct labels taken;
	struct invitation *rows;
	char **texts;
	size_t count;
};

static void
issue_begin(struct issue *i, const struct options *o, size_t most)
{
	struct store *s = &i->folder.store;

	larchd_open(&i->folder, o);
	memcpy(i->code.logs.log[0].id, s->keyring->log_id, LARCH_HASH_LEN);
	i->rows = xcalloc(most, sizeof(*i->rows));
	i->texts = xcalloc(most, sizeof(*i->texts));
	larchd_must(s, store_begin(s, 1));
	lookup_labels(s, &i->taken);
}

/* Returns the invitation's text, which lasts until issue_end(). */
static const char *
issue_add(struct issue *i, const char *label)
{
	struct invitation *row = &i->rows[i->count];
	int r;

	randombytes_buf(i->code.token, sizeof(i->code.token));
	if ((r = larch_invitation_format(&i->code, &i->texts[i->count])) != 0)
		fatal("cannot write the invitation: %s", larch_err(r));
	larch_token_hash(i->code.token, row->token);
	row->expires = i->expires;
	strlcpy(row->label, label, sizeof(row->label));
	return i->texts[i->count++];
}

/* Print only after this. A full pipe would hold up logins until the commit. */
static void
issue_commit(struct issue *i)
{
	struct store *s = &i->folder.store;

	larchd_must(s, store_end(s,
	    store_invitations_add(s, i->rows, i->count, i->now)));
}

/* An invitation that nobody has seen would only block its label. */
static void
withdraw(struct issue *i)
{
	struct store *s = &i->folder.store;
	struct invitation row;
	size_t n;
	int r = store_begin(s, 1);

	for (n = 0; r == 0 && n < i->count; n++) {
		if ((r = store_invitation_find(s, i->rows[n].token, &row)) == 0)
			r = store_invitation_cancel(s, &row);
		else if (r == DB_NO_ROW)
			r = 0;
	}
	if (store_end(s, r) != 0)
		fatal("the invitations stay open; see \"larchd invitations\": "
		    "%s", db_error(s->db));
}

static void
issue_end(struct issue *i)
{
	size_t n;

	if (fflush(stdout) != 0 || ferror(stdout)) {
		error("cannot write the output: %s", strerror(errno));
		withdraw(i);
		fatal("no invitation was kept");
	}
	for (n = 0; n < i->count; n++)
		freezero(i->texts[n], strlen(i->texts[n]));
	free(i->texts);
	free(i->rows);
	free(i->taken.holders);
	folder_close(&i->folder);
	explicit_bzero(&i->code, sizeof(i->code));
}

static void
invite_one(struct issue *i, const struct options *o)
{
	char label[STORE_MAX_LABEL + 1] = "";
	const struct label_holder *holder;
	const char *fault, *text;

	if (o->label != NULL && (fault = label_read(label, o->label)) != NULL)
		fatal("the label %s", fault);
	issue_begin(i, o, 1);
	if ((holder = lookup_holder(&i->taken, label, 0)) != NULL)
		lookup_refuse_taken(holder);
	text = issue_add(i, label);
	issue_commit(i);
	printf("%s\n", text);
	issue_end(i);
}

static void
read_people(struct people *p, const struct options *o)
{
	struct sshbuf *file;
	int r = strcmp(o->csv, "-") == 0 ? sshbuf_load_fd(STDIN_FILENO, &file) :
	    sshbuf_load_file(o->csv, &file);

	if (r != 0)
		fatal_r(r, "cannot read %s", o->csv);
	if (people_parse(p, sshbuf_ptr(file), sshbuf_len(file), o->column) != 0)
		fatal("nobody was invited from %s: %s", o->csv, p->fault);
	sshbuf_free(file);
}

/* The list's own cells come along, so that the output can feed a mail merge. */
static void
print_row(const struct people *p, const struct people_row *row,
    const char *invitation, const char *expires)
{
	const char *separator = p->separator == ';' ? ";" : ",";
	size_t n;

	for (n = 0; n < p->header.count; n++)
		csvout_put(n == 0 ? "" : separator,
		    n < row->count ? row->cells[n] : NULL);
	csvout_put(separator, invitation);
	csvout_put(separator, expires);
	fputs("\r\n", stdout);
}

static void
report_skipped(const struct people_row *row, const struct label_holder *h)
{
	if (h->account == 0)
		logit("skipped row %zu: \"%s\" has an open invitation",
		    row->number, h->label);
	else
		logit("skipped row %zu: \"%s\" has account %" PRIu64,
		    row->number, h->label, h->account);
}

static void
invite_people(struct issue *i, const struct options *o)
{
	const struct label_holder *holder;
	const char *label;
	struct people p;
	size_t n, invited = 0;

	/* This comes first, as opening the folder may change our user. */
	read_people(&p, o);
	issue_begin(i, o, p.count);
	for (n = 0; n < p.count; n++) {
		label = p.rows[n].cells[p.column];
		if (lookup_holder(&i->taken, label, 0) == NULL)
			issue_add(i, label);
	}
	issue_commit(i);

	/* Without the mark, a spreadsheet that wrote one would misread us. */
	if (p.has_bom)
		fputs("\xef\xbb\xbf", stdout);
	print_row(&p, &p.header, "invitation", "expires");
	for (n = 0; n < p.count; n++) {
		label = p.rows[n].cells[p.column];
		if ((holder = lookup_holder(&i->taken, label, 0)) != NULL)
			report_skipped(&p.rows[n], holder);
		else
			print_row(&p, &p.rows[n], i->texts[invited++],
			    rfc3339_format(i->expires).s);
	}
	issue_end(i);
	logit("invited %zu of %zu, with the labels under \"%s\" in row %zu",
	    invited, p.count, p.header.cells[p.column], p.header.number);
	people_clear(&p);
}

void
larchd_invite(const struct options *o)
{
	struct issue i = { .code.logs.count = 1, .now = time(NULL) };
	int lifetime = convtime(o->expires);

	free(larchd_parse_url(o->url, i.code.logs.log[0].url));
	if (lifetime <= 0)
		fatal("--expires takes a time such as 30m, 12h or 7d");
	i.expires = i.now + lifetime;
	if (o->csv != NULL && o->label != NULL)
		fatal("give either --label or --csv");
	if (o->csv == NULL && o->column != NULL)
		fatal("--column goes with --csv");
	if (o->csv != NULL)
		invite_people(&i, o);
	else
		invite_one(&i, o);
}

/* Marks what the operand names. A label may be on expired invitations too. */
static void
choose(const struct labels *labels, const char *operand,
    const struct invitation *all, size_t count, u_char *chosen)
{
	char label[STORE_MAX_LABEL + 1];
	u_char id[LABEL_INVITATION_ID_LEN];
	const struct label_holder *holder;
	int found = 0, is_id = lookup_hex(operand, id, sizeof(id));
	int is_label = label_read(label, operand) == NULL;
	size_t n;

	for (n = 0; n < count; n++) {
		if ((is_id && memcmp(all[n].token, id, sizeof(id)) == 0) ||
		    (is_label && strcasecmp(all[n].label, label) == 0))
			chosen[n] = found = 1;
	}
	if ((holder = lookup_holder(labels, label, 0)) != NULL &&
	    holder->account != 0)
		fatal("nothing was cancelled: \"%s\" has account %" PRIu64
		    " already, which \"larchd suspend\" stops", holder->label,
		    holder->account);
	if (!found)
		fatal("nothing was cancelled: no invitation has the label or "
		    "id \"%s\"; \"larchd invitations\" lists them", operand);
}

void
larchd_cancel(const struct options *o)
{
	struct invitation *all;
	struct labels labels;
	struct folder f;
	struct store *s = &f.store;
	char **operand;
	u_char *chosen;
	size_t n, count, cancelled = 0;

	larchd_open(&f, o);
	larchd_must(s, store_begin(s, 1));
	larchd_must(s, store_invitations_issued(s, &all, &count));
	lookup_labels(s, &labels);
	chosen = xcalloc(count + 1, 1);
	for (operand = o->operands; *operand != NULL; operand++)
		choose(&labels, *operand, all, count, chosen);
	for (n = 0; n < count; n++) {
		if (chosen[n])
			larchd_must(s, store_invitation_cancel(s, &all[n]));
		cancelled += chosen[n];
	}
	larchd_must(s, store_end(s, 0));
	/* A device that was enrolling had a share. */
	db_scrub(s->db);
	printf("Cancelled %zu invitation%s.\n", cancelled,
	    cancelled == 1 ? "" : "s");
	free(labels.holders);
	free(chosen);
	free(all);
	folder_close(&f);
}
