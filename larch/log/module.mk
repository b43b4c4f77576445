# SPDX-License-Identifier: ISC
# larchd. $(LARCHD_CORE_OBJS) answer requests without a socket.
ifneq ($(WITH_LARCHD),no)

larchd_objs := $(call objs,larch/log/*/*.c) $(LARCH_SCHEME_LOG_OBJS)
larchd_packages = sqlite3
ifeq ($(WITH_POSTGRESQL),no)
larchd_objs := $(filter-out %/db-postgres.o %/db-postgres-link.o,\
    $(larchd_objs))
else
larchd_packages += libpq
$(O)/larch/log/store/db-new.o: EXTRA_CFLAGS += -DWITH_POSTGRESQL
$(call objs,larch/log/store/db-postgres*.c): EXTRA_CFLAGS += \
    $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libpq))
endif
# It holds the choice of databases.
$(O)/larch/log/store/db-new.o: GNUmakefile

LARCHD_CORE_OBJS = $(LARCH_OBJS) $(filter $(larchd_objs),$(call objs, \
    larch/log/service/*.c larch/log/store/*.c)) $(LARCH_SCHEME_LOG_OBJS) $(UTIL_OBJS)
LARCHD_CORE_LIBS = $(LARCH_LIBS) $(UTIL_LIBS) -pthread \
    $(shell $(PKG_CONFIG) --libs $(larchd_packages))

LARCHD_OBJS = $(larchd_objs) $(LARCH_OBJS) $(UTIL_OBJS)
LARCHD_LIBS = $(LARCHD_CORE_LIBS) -lssl -lcsv \
    $(shell $(PKG_CONFIG) --libs libevent_openssl libevent_pthreads)

$(O)/larchd: EXTRA_LIBS = $(LARCHD_LIBS)
$(O)/larchd: $(LARCHD_OBJS) $(SSH_LIBS)
	$(LINK)

all: $(O)/larchd
install-files: install-larchd
install-larchd: $(O)/larchd | install-dirs
	$(INSTALL) -m 0755 $(STRIP_OPT) $< $(DESTDIR)$(sbindir)/larchd
	$(INSTALL) -m 0644 $(TOP)/larch/log/admin/larchd.8 \
	    $(DESTDIR)$(mandir)/$(mansubdir)8/larchd.8
.PHONY: install-larchd

endif
