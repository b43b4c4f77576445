# SPDX-License-Identifier: ISC
# The files of "ssh-larch audit --html", as arrays for ../page.c.

PAGE = $(TOP)/larch/cli/page
PAGE_SCRIPTS = $(patsubst %,$(PAGE)/%.js,common records summary timeline table \
	main)

$(O)/larch/cli/page-files.h: $(TOP)/mk/embed $(PAGE)/module.mk \
    $(PAGE)/page.html $(PAGE)/page.css $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	$< page_html $(PAGE)/page.html >$@.new
	$< page_css $(PAGE)/page.css >>$@.new
	$< page_js $(PAGE_SCRIPTS) >>$@.new
	mv $@.new $@

$(O)/larch/cli/page.o: $(O)/larch/cli/page-files.h
$(O)/larch/cli/page.o: EXTRA_CFLAGS = -I$(O)/larch/cli
