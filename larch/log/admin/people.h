/* SPDX-License-Identifier: ISC */
/*
 * A list of people to invite, as a spreadsheet saves it: CSV in UTF-8, with
 * commas, semicolons, tabs or bars between the cells. Pure.
 *
 * The header is the first row that names the column of labels. Rows above it,
 * empty rows and repeats of it are left out. Any other row that is in doubt
 * makes the whole list fail, so that nobody is passed over in silence.
 */

#ifndef LARCH_LOG_ADMIN_PEOPLE_H
#define LARCH_LOG_ADMIN_PEOPLE_H

#include "larch/log/admin/label.h"

#define PEOPLE_MAX_BYTES	(8 * 1024 * 1024)
#define PEOPLE_MAX_ROWS		10000
#define PEOPLE_MAX_COLUMNS	256

/* Cells are tidied as labels are, but may hold any other text. */
struct people_row {
	size_t number;		/* from 1, as a spreadsheet counts */
	size_t count;		/* up to the last cell that is not empty */
	char **cells;
};

struct people {
	struct people_row header, *rows;
	size_t count;
	size_t column;		/* each row has a label there, and its own */
	int has_bom;
	char separator;
	char fault[512];	/* may quote the file as it is */
};

/*
 * "column" names the column of labels. If it is NULL, the first of "label",
 * "email" and "name" that the header has is taken. Case, spaces, hyphens and
 * underscores do not matter there.
 *
 * Returns 0, or -1 with a fault. Call people_clear() after either.
 */
int	people_parse(struct people *, const u_char *, size_t,
	    const char *column);
void	people_clear(struct people *);

#endif /* LARCH_LOG_ADMIN_PEOPLE_H */
