# SPDX-License-Identifier: ISC
$(O)/test_epochs: $(LARCH_DEVICE_OBJS) $(P11OBJS) $(SKOBJS)
$(O)/test_epochs: EXTRA_LIBS = $(LARCH_DEVICE_LIBS)
