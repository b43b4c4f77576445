/* SPDX-License-Identifier: ISC */
/* Reads a list of people from CSV. */

#include "includes.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <csv.h>
#include <openssl/asn1.h>

#include "log.h"
#include "xmalloc.h"

#include "larch/log/admin/people.h"

#define BOM			"\xef\xbb\xbf"
#define OTHER_SEPARATORS	";\t|"

/* One reading of the file, with one separator. */
struct reader {
	struct people list;
	const char * const *titles;	/* of the labels' column, best first */
	char *cells[PEOPLE_MAX_COLUMNS];
	size_t row, next, count;	/* "count" is as in a people_row */
	int too_wide, after_cr;
};

static int __attribute__((format(printf, 2, 3)))
refuse(struct people *p, const char *format, ...)
{
	va_list ap;

	if (*p->fault != '\0')
		return -1;
	va_start(ap, format);
	vsnprintf(p->fault, sizeof(p->fault), format, ap);
	va_end(ap);
	return -1;
}

static int
same_title(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " -_");
		b += strspn(b, " -_");
		if (tolower((u_char)*a) != tolower((u_char)*b))
			return 0;
		if (*a == '\0')
			return 1;
	}
}

static void
keep_row(struct reader *r, struct people_row *row)
{
	size_t i;

	row->number = r->row;
	row->count = r->count;
	row->cells = xcalloc(r->count, sizeof(*row->cells));
	for (i = 0; i < r->count; i++)
		row->cells[i] = xstrdup(r->cells[i] == NULL ? "" : r->cells[i]);
}

static int
has_title(const struct reader *r, size_t i, const char *title)
{
	return i < r->count && r->cells[i] != NULL &&
	    same_title(r->cells[i], title);
}

static void
try_header(struct reader *r)
{
	struct people *p = &r->list;
	const char * const *title;
	size_t i, found = 0;

	for (title = r->titles; found == 0 && *title != NULL; title++) {
		for (i = 0; i < r->count; i++) {
			if (has_title(r, i, *title) && found++ == 0)
				p->column = i;
		}
	}
	if (found != 0)
		keep_row(r, &p->header);
	if (found > 1)
		refuse(p, "row %zu has two columns named \"%s\"; rename one",
		    r->row, r->cells[p->column]);
}

static void
take_person(struct reader *r)
{
	struct people *p = &r->list;
	const char *fault, *title = p->header.cells[p->column];
	const char *cell = r->cells[p->column];
	char label[STORE_MAX_LABEL + 1];

	if (has_title(r, p->column, title))
		return;
	if (r->count > p->header.count)
		refuse(p, "row %zu has more cells than the header; name every "
		    "column, and put double quotes around a cell that holds "
		    "\"%c\"", r->row, p->separator);
	else if (cell == NULL)
		refuse(p, "row %zu has nothing under \"%s\"; fill it in, or "
		    "delete the row", r->row, title);
	else if ((fault = label_read(label, cell)) != NULL)
		refuse(p, "row %zu: the label \"%.140s\" %s", r->row, cell,
		    fault);
	else if (p->count == PEOPLE_MAX_ROWS)
		refuse(p, "it has more than %d people; split it",
		    PEOPLE_MAX_ROWS);
	else
		keep_row(r, &p->rows[p->count++]);
}

static void
on_cell(void *data, size_t len, void *ctx)
{
	struct reader *r = ctx;
	size_t i = r->next++;
	char *cell;

	if (len == 0 || *r->list.fault != '\0')
		return;
	label_tidy(cell = xstrdup(data));
	if (*cell != '\0' && i < PEOPLE_MAX_COLUMNS) {
		r->cells[i] = cell;
		r->count = i + 1;
		return;
	}
	r->too_wide |= *cell != '\0';
	free(cell);
}

static void
drop_cells(struct reader *r)
{
	while (r->count > 0) {
		free(r->cells[--r->count]);
		r->cells[r->count] = NULL;
	}
	r->next = r->too_wide = 0;
}

/* libcsv reports the two halves of a CR LF as two rows. */
static void
on_row(int end, void *ctx)
{
	struct reader *r = ctx;
	int second_half = r->after_cr && end == '\n' && r->next == 0;

	r->after_cr = end == '\r';
	if (r->count != 0 && *r->list.fault == '\0') {
		if (r->list.header.count == 0)
			try_header(r);
		else
			take_person(r);
	}
	if (r->too_wide && r->list.header.count != 0)
		refuse(&r->list, "row %zu has more than %d columns", r->row,
		    PEOPLE_MAX_COLUMNS);
	drop_cells(r);
	r->row += !second_half;
}

/* It is strict, since a stray quote could otherwise swallow the next rows. */
static void
read_with(struct people *out, char separator, const u_char *data, size_t len,
    const char * const *titles)
{
	struct reader r = { .list.separator = separator, .titles = titles,
	    .row = 1 };
	struct csv_parser parser;

	if (csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL |
	    CSV_APPEND_NULL) != 0)
		fatal_f("csv_init failed");
	csv_set_delim(&parser, separator);
	/* Its buffer grows by this much at a time. */
	csv_set_blk_size(&parser, len + 2);
	r.list.rows = xcalloc(PEOPLE_MAX_ROWS, sizeof(*r.list.rows));
	if (csv_parse(&parser, data, len, on_cell, on_row, &r) != len ||
	    csv_fini(&parser, on_cell, on_row, &r) != 0) {
		if (csv_error(&parser) != CSV_EPARSE)
			fatal_f("%s", csv_strerror(csv_error(&parser)));
		refuse(&r.list, "row %zu has a stray double quote; put quotes "
		    "around the whole cell, and double each one inside it",
		    r.row);
	}
	csv_free(&parser);
	drop_cells(&r);
	*out = r.list;
}

static int
is_text(const u_char *data, size_t len)
{
	u_long c;
	int n;

	for (; len > 0; data += n, len -= n) {
		if ((n = UTF8_getc(data, (int)len, &c)) <= 0 || c == 0)
			return 0;
	}
	return 1;
}

struct labelled_row {
	const char *label;
	size_t number;
};

static int
by_label(const void *a, const void *b)
{
	const struct labelled_row *x = a, *y = b;
	int order = strcasecmp(x->label, y->label);

	return order != 0 ? order :
	    (x->number > y->number) - (x->number < y->number);
}

static void
check_distinct(struct people *p)
{
	struct labelled_row *l = xcalloc(p->count, sizeof(*l));
	size_t i;

	for (i = 0; i < p->count; i++) {
		l[i].label = p->rows[i].cells[p->column];
		l[i].number = p->rows[i].number;
	}
	qsort(l, p->count, sizeof(*l), by_label);
	for (i = 1; i < p->count; i++) {
		if (strcasecmp(l[i - 1].label, l[i].label) == 0)
			refuse(p, "rows %zu and %zu both have the label "
			    "\"%s\"; change or delete one", l[i - 1].number,
			    l[i].number, l[i].label);
	}
	free(l);
}

/*
 * The right separator gives the widest header. With no header at all, a reading
 * that got to the end has the truer complaint.
 */
static int
is_better(const struct people *a, const struct people *b)
{
	if (a->header.count != b->header.count)
		return a->header.count > b->header.count;
	return a->header.count == 0 && *a->fault == '\0' && *b->fault != '\0';
}

int
people_parse(struct people *p, const u_char *data, size_t len,
    const char *column)
{
	static const char * const usual[] = {
		"label", "email", "email address", "name", "full name", NULL
	};
	const char * const given[] = { column, NULL }, *s;
	const char * const *titles = column != NULL ? given : usual;
	struct people other;
	size_t skip = len >= strlen(BOM) &&
	    memcmp(data, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;

	memset(p, 0, sizeof(*p));
	if (len > PEOPLE_MAX_BYTES)
		return refuse(p, "it is larger than %d MiB; split it",
		    PEOPLE_MAX_BYTES >> 20);
	if (!is_text(data, len))
		return refuse(p, "it is not text in UTF-8; save it as \"CSV "
		    "UTF-8\"");
	read_with(p, ',', data + skip, len - skip, titles);
	for (s = OTHER_SEPARATORS; *s != '\0'; s++) {
		read_with(&other, *s, data + skip, len - skip, titles);
		if (is_better(&other, p)) {
			people_clear(p);
			*p = other;
		} else
			people_clear(&other);
	}
	p->has_bom = skip != 0;
	if (p->header.count == 0 && column != NULL)
		return refuse(p, "no row names a column \"%s\"", column);
	if (p->header.count == 0)
		return refuse(p, "no row names a column \"label\", \"email\" "
		    "or \"name\"; add a header, or give --column");
	if (p->count == 0)
		return refuse(p, "it has nobody under its header");
	check_distinct(p);
	return *p->fault == '\0' ? 0 : -1;
}

static void
free_row(struct people_row *row)
{
	while (row->count > 0)
		free(row->cells[--row->count]);
	free(row->cells);
}

void
people_clear(struct people *p)
{
	while (p->count > 0)
		free_row(&p->rows[--p->count]);
	free_row(&p->header);
	free(p->rows);
	memset(p, 0, sizeof(*p));
}
