# SPDX-License-Identifier: ISC
# The two front ends for signing: our helper, and a provider for stock ssh.

$(O)/ssh-larch-helper: EXTRA_LIBS = $(LARCH_DEVICE_LIBS)
$(O)/ssh-larch-helper: $(O)/larch/frontend/ssh-larch-helper.o \
    $(O)/larch/frontend/plain-files.o $(LARCH_DEVICE_OBJS) $(P11OBJS) \
    $(SKOBJS) $(SSH_LIBS)
	$(LINK)

$(O)/larch/scheme/quorum/device/detach.o: Makefile
$(O)/larch/scheme/quorum/device/detach.o: EXTRA_CFLAGS += \
	-D_PATH_SSH_LARCH_HELPER='"$(libexecdir)/ssh-larch-helper"'

# A provider may run inside another OpenSSH, so it brings its own sshbuf, and
# hides all but the names in its .map file.
PROVIDER_OBJS = sshbuf.lo sshbuf-getput-basic.lo sshbuf-misc.lo atomicio.lo \
	$(call objs,larch/frontend/sshbuf-support.c \
	larch/frontend/stay-loaded.c) $(LIBCOMPAT)
ifeq ($(SYSTEM),darwin)
provider_flags = $(patsubst %,-Xlinker -exported_symbol -Xlinker _%, \
	$(shell grep -oE '(sk|C)_[A-Za-z_]*' $(filter %.map,$^)))
else
provider_flags = -Wl,--version-script=$(filter %.map,$^)
endif
# FreeBSD's libraries leave "environ" for the program to define.
ifeq ($(SYSTEM),linux)
provider_flags += -Wl,-z,defs
endif
$(O)/libsk-larch.so: $(O)/larch/frontend/sk-larch.o $(LARCH_DEVICE_OBJS) \
    ssherr.lo $(filter ssherr-%,$(SKHELPER_OBJS:.o=.lo)) \
    $(PROVIDER_OBJS) $(TOP)/larch/frontend/sk-larch.map
	$(LD) -shared -o $@ $(filter %.o %.lo %.a,$^) $(LDFLAGS_NOPIE) \
	    $(provider_flags) \
	    $(LARCH_DEVICE_LIBS) $(LIBS) $(CHANNELLIBS) $(VARIANT_FLAGS)

all: $(O)/ssh-larch-helper $(O)/libsk-larch.so

install-files: install-larch-device
install-larch-device: $(O)/ssh-larch-helper $(O)/libsk-larch.so
	$(MKDIR_P) $(DESTDIR)$(libexecdir) $(DESTDIR)$(libdir)
	$(INSTALL) -m 0755 $(STRIP_OPT) $(O)/ssh-larch-helper \
	    $(DESTDIR)$(libexecdir)
	$(INSTALL) -m 0644 $(O)/libsk-larch.so $(DESTDIR)$(libdir)
.PHONY: install-larch-device
