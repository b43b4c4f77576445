# SPDX-License-Identifier: ISC
# ssh-larch, its manual page and its systemd units.

userunitdir = $(prefix)/lib/systemd/user

NAME_PROVIDERS = $(O)/larch/cli/fleet/add.o \
	$(O)/larch/cli/fleet/adopt-lines.o $(O)/larch/cli/stanza.o
$(NAME_PROVIDERS): Makefile
$(NAME_PROVIDERS): EXTRA_CFLAGS = \
	-DLARCH_PROVIDER='"$(libdir)/libsk-larch.so"' \
	-DLARCH_MODULE='"$(libdir)/pkcs11-larch.so"'

$(O)/larch/hosts/runner.o: Makefile
$(O)/larch/hosts/runner.o: EXTRA_CFLAGS = -DHOSTS_BINDIR='"$(bindir)"'

$(O)/ssh-larch: $(call objs,larch/cli/fleet/*.c larch/hosts/*.c)
$(O)/ssh-larch: EXTRA_LIBS = $(LARCH_DEVICE_LIBS) $(UTIL_LIBS)
$(O)/ssh-larch: $(call objs,larch/cli/*.c) $(LARCH_DEVICE_OBJS) $(UTIL_OBJS) \
    $(P11OBJS) $(SKOBJS) $(SSH_LIBS)
	$(LINK)

LARCH_UNITS = $(O)/ssh-larch-check.service $(O)/ssh-larch-watch.service

$(LARCH_UNITS): $(O)/%: $(TOP)/contrib/systemd/% Makefile
	@mkdir -p $(@D)
	sed 's|@bindir@|$(bindir)|' $< >$@

all: $(O)/ssh-larch $(LARCH_UNITS)

install-files: install-ssh-larch
install-ssh-larch: $(O)/ssh-larch $(LARCH_UNITS) install-dirs
	$(MKDIR_P) $(DESTDIR)$(userunitdir)
	$(INSTALL) -m 0755 $(STRIP_OPT) $(O)/ssh-larch $(DESTDIR)$(bindir)
	$(INSTALL) -m 0644 $(TOP)/larch/cli/ssh-larch.1 \
	    $(DESTDIR)$(mandir)/$(mansubdir)1
	$(INSTALL) -m 0644 $(LARCH_UNITS) \
	    $(TOP)/contrib/systemd/ssh-larch-check.timer \
	    $(DESTDIR)$(userunitdir)
.PHONY: install-ssh-larch
