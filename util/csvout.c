/* SPDX-License-Identifier: ISC */
/* Prints the cells of a CSV file. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/csvout.h"
#include "util/printable.h"

/*
 * An apostrophe keeps a spreadsheet from running a cell as a formula. Some
 * locales split cells at ";", so the text after each of those gets one too.
 */
void
csvout_put(const char *prefix, const char *text)
{
	char *p, *safe = printable_copy(text == NULL ? "" : text);
	int quote = strpbrk(safe, ",;\"") != NULL;

	fputs(prefix, stdout);
	if (quote)
		putchar('"');
	for (p = safe; *p != '\0'; p++) {
		if ((p == safe || p[-1] == ';') &&
		    strspn(p + strspn(p, " \""), "=+-@") != 0)
			putchar('\'');
		if (*p == '"')
			putchar('"');
		putchar(*p);
	}
	if (quote)
		putchar('"');
	free(safe);
}
