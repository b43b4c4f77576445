# SPDX-License-Identifier: ISC
regress-programs: $(O)/larch-carrier
$(O)/larch-carrier: EXTRA_LIBS = $(LARCH_DEVICE_LIBS)
$(O)/larch-carrier: $(call objs,regress/misc/larch-carrier/*.c) \
    $(LARCH_DEVICE_OBJS) $(P11OBJS) $(SKOBJS) $(SSH_LIBS)
	$(LINK)
