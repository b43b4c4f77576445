/* SPDX-License-Identifier: ISC */
/*
 * An account on three logs, with a fourth to move to. It has a device that the
 * owner keeps, whose shares must last, and a stolen one, which stops are for.
 *
 * A document that has been signed may reach any log at any time, or never. The
 * dishonest log has no state: it keeps every share, says whatever lets a
 * command finish, helps the thief, and does nothing for a recovery.
 */

typedef List {
	byte source;	/* the epoch that it deals from */
	byte line;	/* that epoch's line, and itself */
	byte members;	/* its logs */
	byte key;	/* the epoch that first named its key */
	byte drops;	/* the other epochs that its switch names */
	bit stop;	/* it carries the stop */
	bit replaced	/* the stolen device's y does not fit its shares */
};

/* Each field is a set of epochs. */
typedef Log {
	byte seen;
	byte share;
	byte rerun;	/* the share is from a second dealing */
	byte switched;	/* it has seen the switch to it */
	byte erased;
	byte stop;
	byte locked
};

List list[EPOCHS];
byte nlists = 1;
byte signed_stops, signed_switches = 1;
byte rerun_switches;	/* those with the transcript of a second dealing */

Log at[4], backup;
bit backed_up, dealt_since_backup;
byte restored;
bit shares_lost;	/* to a total loss, which no rule can prevent */

/* The dealing that is under way. */
byte dealing, awaited, dealt, redealt;
bit dealing_again;

/* The owner. What is in memory is lost in a crash. */
byte codes = 1, codes_in_memory;
byte shifts_missing, shifts_in_memory;	/* epochs whose shift is not stored */
byte forgotten;		/* lists that only the owner's code still names */
#define IDLE		0
#define REVOKING	EPOCHS
byte command;		/* one of those, or the epoch that it switches to */
byte known, heard;
bit asking_again;

/* What the owner has been told is complete. */
bit revoked, replaced, rekeyed;
byte closure;		/* the epoch of the last CLOSE, or 0 */
byte closed;		/* epochs that the answers in a CLOSE show are gone */
bit forged;		/* the old code has signed a list */

hidden byte each_log, each_epoch, other, epochs, found, origin;
hidden Log before[4], blank;

#define HONEST		((given.moves -> 15 : 7) & ~LIAR)
#define LOGS_WHERE(P, e) \
	(P(0, e) | P(1, e) << 1 | P(2, e) << 2 | P(3, e) << 3)
#define WITH_LIAR(set, e)	((set) | (LIAR & list[e].members))

#define FIRST_SHARE(l, e)	HAS(at[l].share & ~at[l].rerun, e)
#define SECOND_SHARE(l, e)	HAS(at[l].share & at[l].rerun, e)
#define SERVES(l, e, lock) \
	HAS(at[l].share & at[l].switched & ~(lock -> at[l].locked : 0), e)
#define SIGNS(l, e)	(SERVES(l, e, rule.lock_signing) && !HAS(at[l].stop, e))
#define DEALS_ALL(l, e)	(SERVES(l, e, rule.lock_dealing) && !HAS(at[l].stop, e))
#define DEALS_FOR(l, e) \
	(SERVES(l, list[e].source, rule.lock_dealing) && (list[e].stop || \
	!rule.carry_stops || !HAS(at[l].stop, list[e].source)))
#define TAKES(l, e) \
	(!HAS(at[l].erased | at[l].switched, e) && \
	!HAS(at[l].erased, list[e].source) && \
	(!HAS(at[l].share, e) || !rule.no_overwrite))
#define MAY_OBEY(l, e) \
	(HAS(at[l].switched, list[e].source) && !HAS(at[l].switched, e) && \
	(rule.locked_obeys || at[l].locked == 0))

/* The log answers that the epoch is erased or refused, or is not its own. */
#define GONE(l, e) \
	(!HAS(list[e].members, l) || HAS(at[l].erased, e) || \
	(!HAS(at[l].share, e) && \
	(HAS(at[l].switched, e) || HAS(at[l].erased, list[e].source))))

/* After a CLOSE, clients heed only its epoch and those that come from it. */
#define MATTERS(e)	HAS(list[e].line, closure)

#define ACKNOWLEDGED_BY(set, e) \
	(rule.every_ack -> WITH_LIAR(set, e) == list[e].members : \
	TWO_OF(WITH_LIAR(set, e)))
#define INTACT(e) \
	(TWO_OF(LOGS_WHERE(FIRST_SHARE, e)) || \
	TWO_OF(LOGS_WHERE(SECOND_SHARE, e)))
#define HAS_CODE(e)	HAS(codes | codes_in_memory, list[e].key)

/* A dishonest log and one that lost its shares are more than three can bear. */
#define TOO_MANY_FAULTS	(given.liar && shares_lost)

inline copy_log(to, from) {
	to.seen = from.seen; to.share = from.share; to.rerun = from.rerun;
	to.switched = from.switched; to.erased = from.erased;
	to.stop = from.stop; to.locked = from.locked
}

inline erase(l, set) {
	ADD(at[l].erased, set);
	CUT(at[l].share, set); CUT(at[l].rerun, set);
	CUT(at[l].stop, set); CUT(at[l].locked, set)
}

inline install(l, e, again) {
	ADD(at[l].seen, list[e].line);
	ADD(at[l].share, BIT(e));
	CUT(at[l].rerun, BIT(e));
	ADD(at[l].rerun, again << e);
	ADD(at[l].stop, list[e].stop << e)
}

inline obey(l, e) {
	epochs = BIT(list[e].source) | list[e].drops;
	for (other : 1 .. nlists - 1) {
		WHEN(other != e && (other < e || !rule.only_lower) &&
		    list[other].source == list[e].source &&
		    !HAS(at[l].switched, other), ADD(epochs, BIT(other)))
	};
	/* Shares from another dealing than the switch's are discarded. */
	WHEN(HAS(at[l].share & (at[l].rerun ^ rerun_switches), e),
	    ADD(epochs, BIT(e)));
	erase(l, epochs);
	ADD(at[l].seen, list[e].line);
	ADD(at[l].switched, BIT(e))
}

/* The owner names only the device that is not stolen. */
inline open_epoch(l, e) {
	CUT(at[l].locked, BIT(e));
	ADD(at[l].stop, rule.open_freezes << e)
}

inline draft(from, to, with_stop) {
	list[nlists].source = from;
	list[nlists].line = list[from].line | BIT(nlists);
	list[nlists].members = to;
	list[nlists].key = list[from].key;
	list[nlists].stop = with_stop || list[from].stop;
	list[nlists].replaced = list[from].replaced
}

inline drop_all_others() {
	for (other : 0 .. nlists - 1) {
		WHEN(HAS_CODE(other) && !HAS(list[nlists].line, other),
		    ADD(list[nlists].drops, BIT(other)))
	};
	skip
}

inline end_command() {
	command = IDLE; known = 0; heard = 0; asking_again = 0
}

/* What can happen to one epoch at one honest log. */
proctype at_log(byte l; byte e) {
end:	do
	:: d_step {
		HAS(signed_stops & ~at[l].stop, e) && !GONE(l, e) ->
		printf("log %d takes the stop in epoch %d\n", l + 1, e);
		ADD(at[l].seen, list[e].line);
		ADD(at[l].stop, BIT(e))
	}
	:: d_step {
		HAS(signed_switches, e) && MAY_OBEY(l, e) ->
		printf("log %d obeys the switch to epoch %d\n", l + 1, e);
		obey(l, e)
	}
	:: d_step {
		HAS(closed & at[l].share, e) ->
		printf("log %d is shown its answer on epoch %d\n", l + 1, e);
		erase(l, BIT(e))
	}
	/* Only one dealer remembers the list, as the other may be the liar. */
	:: d_step {
		e > 0 && e < nlists && DEALS_FOR(l, e) &&
		(!HAS(dealt, e) || redealt < given.reruns) &&
		TWO_OF(WITH_LIAR(LOGS_WHERE(DEALS_FOR, e), list[e].source)) ->
		printf("log %d and another deal for list %d\n", l + 1, e);
		ADD(at[l].seen, list[e].line);
		dealing = e;
		dealing_again = HAS(dealt, e);
		redealt = redealt + dealing_again;
		ADD(dealt, BIT(e));
		awaited = list[e].members & ~LIAR;
		WHEN(!rule.deal_keeps, erase(l, BIT(list[e].source)))
	}
	:: d_step {
		dealing == e && HAS(awaited, l) && TAKES(l, e) ->
		printf("log %d acknowledges list %d\n", l + 1, e);
		install(l, e, dealing_again);
		WHEN(l + 1 == given.shaky && backed_up &&
		    restored < given.restores, dealt_since_backup = 1);
		CUT(awaited, BIT(l));
		WHEN(awaited == 0, dealing = 0; dealing_again = 0)
	}
	:: d_step {
		HAS(at[l].locked & at[l].switched, e) && command == IDLE &&
		HAS_CODE(e) && rule.opening ->
		printf("the owner opens epoch %d at log %d\n", e, l + 1);
		open_epoch(l, e)
	}
	/* Long ago, after another restore, the owner named both devices. */
	:: d_step {
		e == 0 && HAS(at[l].locked, e) && !rule.open_nonce ->
		printf("log %d takes an old opening again\n", l + 1);
		CUT(at[l].locked, BIT(e))
	}
	:: d_step {
		rekeyed && list[e].key == 0 && !rule.operator_confirms &&
		HAS(at[l].locked & at[l].switched, e) ->
		printf("the old code opens epoch %d at log %d\n", e, l + 1);
		CUT(at[l].locked, BIT(e))
	}
	:: d_step {
		forged && HAS(at[l].share, e) &&
		(list[e].key == 0 || !rule.drop_needs_key) ->
		printf("the old code drops epoch %d at log %d\n", e, l + 1);
		erase(l, BIT(e))
	}
	/* The log's answer to the owner's command, which covers every epoch. */
	:: d_step {
		e == 0 && command != IDLE && !HAS(heard, l) ->
		epochs = (rule.every_list -> at[l].seen : at[l].switched) |
		    forgotten;
		for (other : 0 .. nlists - 1) {
			WHEN(!MATTERS(other), CUT(epochs, BIT(other)))
		};
		WHEN(epochs & ~known && rule.second_round,
		    heard = 0; asking_again = 0);
		ADD(known, epochs);
		found = (command == REVOKING || (HAS(at[l].switched, command) &&
		    (!HAS(list[command].members, l) || SERVES(l, command, 1))));
		for (other : 0 .. nlists - 1) {
			if
			:: !HAS(known, other)
			:: HAS(known, other) && command == REVOKING ->
				ADD(signed_stops, HAS_CODE(other) << other);
				found = found &&
				    (GONE(l, other) || HAS(at[l].stop, other))
			:: else ->
				found = found && (GONE(l, other) ||
				    other == command || (!rule.others_gone &&
				    other != list[command].source))
			fi
		};
		printf("log %d answers: done is %d\n", l + 1, found);
		ADD(heard, found << l)
	}
	od
}

#define NEEDED(e)	(HAS(known, e) -> list[e].members : 0)
#define UNHEARD \
	((NEEDED(0) | NEEDED(1) | NEEDED(2) | NEEDED(3)) & ~LIAR & ~heard)
#define ALL_HEARD \
	(heard != 0 && (rule.every_log -> UNHEARD == 0 : !TWO_OF(UNHEARD)))
#define COMPLETE	(ALL_HEARD && (asking_again || !rule.second_round))
#define SWITCH_SHOWN(l, e)	HAS(at[l].switched, e)

/* What the owner can do about one epoch. */
proctype owner_of(byte e) {
end:	do
	:: atomic {
		command == IDLE && nlists <= given.lists && HAS_CODE(e) &&
		HAS(signed_switches, e) ->
		draft(e, list[e].members, 0);
		/* The owner may have missed a stop, or another epoch. */
		if
		:: signed_stops || restored -> list[nlists].stop = 1
		:: skip
		fi;
		if
		:: nlists > 1 -> drop_all_others()
		:: skip
		fi;
		if
		:: given.moves -> list[nlists].members = list[e].members ^ 12
		:: skip
		fi;
		ADD(shifts_missing, HAS(shifts_missing, e) << nlists);
		ADD(shifts_in_memory, HAS(shifts_in_memory, e) << nlists);
		if
		:: given.replaces && !list[e].replaced ->
			list[nlists].replaced = 1;
			ADD(shifts_missing, !rule.sealed_shift << nlists);
			ADD(shifts_in_memory, !rule.sealed_shift << nlists)
		:: skip
		fi;
		d_step {
			for (other : 1 .. nlists - 1) {
				WHEN(given.rekeys && !rule.keep_codes &&
				    LOGS_WHERE(SWITCH_SHOWN, other) == 0,
				    CUT(codes, BIT(other)))
			};
			WHEN(given.rekeys, list[nlists].key = nlists;
			    ADD(codes, rule.code_first << nlists);
			    ADD(codes_in_memory, !rule.code_first << nlists));
			printf("the owner signs list %d out of epoch %d, ",
			    nlists, e);
			printf("with logs 0x%x, stop %d and drops 0x%x\n",
			    list[nlists].members, list[nlists].stop,
			    list[nlists].drops);
			nlists++
		}
	}
	:: d_step {
		command == IDLE && e < nlists && !HAS(signed_switches, e) &&
		HAS_CODE(e) && HAS_CODE(list[e].source) &&
		(ACKNOWLEDGED_BY(LOGS_WHERE(FIRST_SHARE, e), e) ||
		ACKNOWLEDGED_BY(LOGS_WHERE(SECOND_SHARE, e), e)) ->
		printf("the owner signs the switch to epoch %d\n", e);
		ADD(signed_switches, BIT(e));
		WHEN(!ACKNOWLEDGED_BY(LOGS_WHERE(FIRST_SHARE, e), e),
		    ADD(rerun_switches, BIT(e)))
	}
	:: d_step {
		command == IDLE && given.finishes && e > 0 &&
		HAS(signed_switches, e) && HAS_CODE(e) && MATTERS(e) ->
		printf("the owner asks about the switch to epoch %d\n", e);
		command = e;
		known = list[e].line & ~list[closure].line | BIT(closure)
	}
	:: d_step {
		e > 0 && command == e && COMPLETE ->
		printf("the switch to epoch %d is complete\n", e);
		replaced = replaced || list[e].replaced;
		rekeyed = rekeyed || list[e].key != 0;
		WHEN(rule.own_answer && rule.others_gone,
		    ADD(closed, known & ~BIT(e)));
		closure = e;
		codes = BIT(list[e].key);
		codes_in_memory = 0;
		CUT(shifts_missing, shifts_in_memory & BIT(e));
		end_command()
	}
	od
}

#define SHAKY	at[given.shaky - 1]

inline lock_shaky() {
	SHAKY.locked = SHAKY.share;
	CUT(awaited, BIT(given.shaky - 1));
	restored++;
	/* States that differ only in a spent backup are the same. */
	WHEN(restored == given.restores, copy_log(backup, blank);
	    dealt_since_backup = 0)
}

proctype events() {
end:	do
	:: d_step {
		command == IDLE && given.revokes && !revoked ->
		printf("the owner starts to revoke\n");
		command = REVOKING;
		known = BIT(closure)
	}
	:: d_step {
		command != IDLE && ALL_HEARD && !COMPLETE ->
		printf("the owner asks every log again\n");
		asking_again = 1;
		heard = 0
	}
	:: d_step {
		command == REVOKING && COMPLETE ->
		printf("the revocation is complete\n");
		revoked = 1;
		end_command()
	}
	:: d_step {
		command != IDLE || codes_in_memory || shifts_in_memory ->
		printf("the owner's command crashes\n");
		codes_in_memory = 0;
		shifts_in_memory = 0;
		end_command()
	}
	:: d_step {
		rekeyed && !forged ->
		printf("the old code signs a list of the thief's own logs\n");
		forged = 1
	}
	:: d_step {
		restored < given.restores && !backed_up ->
		printf("log %d is backed up\n", given.shaky);
		copy_log(backup, SHAKY);
		backed_up = 1
	}
	:: d_step {
		restored < given.restores && backed_up ->
		printf("log %d is restored after a total loss\n", given.shaky);
		shares_lost = shares_lost || dealt_since_backup;
		ADD(forgotten, SHAKY.seen & ~backup.seen);
		copy_log(SHAKY, backup);
		lock_shaky()
	}
	:: d_step {
		restored < given.restores && backed_up ->
		printf("log %d is restored over its database\n", given.shaky);
		WHEN(!rule.keep_live, copy_log(SHAKY, backup));
		lock_shaky()
	}
	od
}

#define IN_RECOVERY(l)	HAS(15 & ~LIAR, l)

/*
 * From the present state, and with only the codes that are on paper, the owner
 * carries the switches and answers round, and changes to honest logs. This sets
 * "found" if that change completes, and then puts the state back.
 */
inline recover() {
	found = 0;
	for (each_log : 0 .. 3) {
		copy_log(before[each_log], at[each_log]);
		ADD(found, at[each_log].switched);
		erase(each_log, closed)
	};
	origin = EPOCHS;
	for (each_epoch : 0 .. nlists - 1) {
		for (each_log : 0 .. 3) {
			WHEN(IN_RECOVERY(each_log) && HAS(found, each_epoch) &&
			    MAY_OBEY(each_log, each_epoch),
			    obey(each_log, each_epoch))
		}
	};
	for (each_epoch : 0 .. nlists - 1) {
		WHEN(HAS(found & ~shifts_missing, each_epoch) &&
		    HAS(codes, list[each_epoch].key) && INTACT(each_epoch),
		    origin = each_epoch)
	};
	found = 0;
	if
	:: origin < EPOCHS ->
		draft(origin, (given.liar -> 15 & ~LIAR : 7), 1);
		drop_all_others();
		for (each_log : 0 .. 3) {
			WHEN(rule.opening && HAS(at[each_log].locked, origin) &&
			    !TWO_OF(LOGS_WHERE(DEALS_FOR, nlists)),
			    open_epoch(each_log, origin))
		};
		found = TWO_OF(LOGS_WHERE(DEALS_FOR, nlists)) &&
		    (!forged || rule.ignore_unnamed);
		for (each_log : 0 .. 3) {
			if
			:: IN_RECOVERY(each_log) ->
				WHEN(HAS(list[nlists].members, each_log),
				    found = found && TAKES(each_log, nlists));
				found = found && MAY_OBEY(each_log, nlists);
				obey(each_log, nlists);
				for (each_epoch : 0 .. nlists - 1) {
					found = found &&
					    GONE(each_log, each_epoch)
				}
			:: else
			fi
		};
		list[nlists].source = 0; list[nlists].line = 0;
		list[nlists].members = 0; list[nlists].key = 0;
		list[nlists].drops = 0; list[nlists].stop = 0;
		list[nlists].replaced = 0
	:: else
	fi;
	for (each_log : 0 .. 3) {
		copy_log(at[each_log], before[each_log])
	}
}

/* The thief signs with a quorum, or has one deal to him with the old code. */
#define THIEF_WINS(e) \
	(!list[e].replaced && (TWO_OF(WITH_LIAR(LOGS_WHERE(SIGNS, e), e)) || \
	(forged && list[e].key == 0 && \
	TWO_OF(WITH_LIAR(LOGS_WHERE(DEALS_ALL, e), e)))))
#define USABLE(e) \
	(INTACT(e) && !HAS(shifts_missing & ~shifts_in_memory, e))

/* This step changes nothing, and is tried in every state. */
proctype judge() {
end:	do
	:: d_step {
		found = 0;
		epochs = 0;
		for (other : 0 .. nlists - 1) {
			found = found || THIEF_WINS(other);
			ADD(epochs, USABLE(other) << other)
		};
		CHECK(stays_stopped, !(revoked || replaced) || !found);
		CHECK(keys_kept, epochs != 0 || TOO_MANY_FAULTS);
		recover();
		CHECK(not_stuck, found || TOO_MANY_FAULTS)
	}
	od
}

inline start_three_logs() {
	list[0].line = 1;
	list[0].members = 7;
	for (each_log : 0 .. 3) {
		WHEN(!HAS(LIAR, each_log), at[each_log].seen = 1;
		    at[each_log].switched = 1;
		    at[each_log].share = each_log < 3)
	};
	run events();
	for (each_epoch : 0 .. given.lists) {
		run owner_of(each_epoch);
		for (each_log : 0 .. 3) {
			WHEN(HAS(HONEST, each_log),
			    run at_log(each_log, each_epoch))
		}
	};
	run judge()
}
