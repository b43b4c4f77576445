/* SPDX-License-Identifier: ISC */
/* A list of strings. */

#include "includes.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/hosts/list.h"

void
hosts_list_add(struct hosts_list *l, const char *format, ...)
{
	va_list ap;

	l->v = xreallocarray(l->v, l->n + 2, sizeof(*l->v));
	va_start(ap, format);
	xvasprintf(&l->v[l->n++], format, ap);
	va_end(ap);
	l->v[l->n] = NULL;
}

void
hosts_list_add_new(struct hosts_list *l, const char *text)
{
	if (!hosts_list_has(l, text))
		hosts_list_add(l, "%s", text);
}

void
hosts_list_extend(struct hosts_list *l, const struct hosts_list *more)
{
	size_t i;

	for (i = 0; more != NULL && i < more->n; i++)
		hosts_list_add(l, "%s", more->v[i]);
}

int
hosts_list_has(const struct hosts_list *l, const char *text)
{
	size_t i;

	for (i = 0; i < l->n; i++) {
		if (strcmp(l->v[i], text) == 0)
			return 1;
	}
	return 0;
}

int
hosts_list_equal(const struct hosts_list *a, const struct hosts_list *b)
{
	size_t i;

	for (i = 0; i < a->n && i < b->n; i++) {
		if (strcmp(a->v[i], b->v[i]) != 0)
			return 0;
	}
	return a->n == b->n;
}

void
hosts_list_clear(struct hosts_list *l)
{
	while (l->n > 0)
		free(l->v[--l->n]);
	free(l->v);
	l->v = NULL;
}

const char *
hosts_after(const char *text, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) == 0 ? text + len : NULL;
}
