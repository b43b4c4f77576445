/* SPDX-License-Identifier: ISC */
/*
 * The CSV that commands print. Each cell stays text in a spreadsheet and on a
 * terminal, whoever wrote it. So a cell may differ from what was passed in, and
 * a program that needs the exact text should read JSON.
 */

#ifndef UTIL_CSVOUT_H
#define UTIL_CSVOUT_H

/*
 * Prints the prefix, which is "", "," or ";", and then one cell to standard
 * output. NULL is an empty cell. The caller checks ferror(stdout).
 */
void	csvout_put(const char *prefix, const char *text);

#endif /* UTIL_CSVOUT_H */
