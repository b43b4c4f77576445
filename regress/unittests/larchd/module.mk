# SPDX-License-Identifier: ISC
ifneq ($(WITH_LARCHD),no)
$(O)/test_larchd: EXTRA_LIBS = $(LARCHD_CORE_LIBS) \
    $(addprefix -Xlinker --wrap=,paillier_generate paillier_decrypt \
    commit_generate live_ask_fault live_offer_make live_query_fault \
    sodium_malloc sodium_allocarray sodium_free)
$(O)/test_larchd: $(LARCHD_CORE_OBJS) \
    $(call objs,regress/unittests/threshold/play.c) \
    $(call objs,larch/scheme/*/device/query.c)
# regress/larchd-store.sh runs it on PostgreSQL.
regress-programs: $(O)/test_larchd
endif
