package dev.weft.internal.snapshot;

import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.Waiter;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a primitive said about a wait, and what follows from it for a deadlock verdict. */
public final class WaitFacts implements WaitDescription {
    /** Someone in the way: a holder, with how it holds, or a waiter ahead, with its role. */
    public record Blocker(Waiter waiter, String words, boolean holds) {}

    private final WaitTarget subject;
    public final List<Blocker> blockers = new ArrayList<>();
    final List<String> details = new ArrayList<>();
    final List<String> hints = new ArrayList<>();
    private boolean neverCompletes;

    WaitFacts(WaitTarget subject) {
        this.subject = subject;
    }

    /** Returns whether the program has said that an outsider may end the wait, and one still can. */
    public boolean isShared() {
        return subject.guard().isShared() && !neverCompletes;
    }

    /** Returns whether someone in the way is no task of this scheduler. */
    public boolean isHeldOutside(SchedulerCore scheduler) {
        for (Blocker blocker : blockers) {
            if (blocker.waiter().scheduler != scheduler) return true;
        }
        return false;
    }

    public boolean canNeverComplete() {
        return neverCompletes;
    }

    @Override
    public Operation operation() {
        return subject.operation();
    }

    @Override
    public void detail(String state) {
        details.add(required(state, "detail"));
    }

    @Override
    public void heldBy(SchedulerWaiter holder, String how) {
        blockers.add(new Blocker((Waiter) required(holder, "holder"), required(how, "way of holding"), true));
    }

    @Override
    public void queuedBehind(SchedulerWaiter waiter, String role) {
        blockers.add(new Blocker((Waiter) required(waiter, "waiter"), required(role, "role"), false));
    }

    @Override
    public void neverCompletes() {
        neverCompletes = true;
    }

    @Override
    public void hint(String advice) {
        hints.add(required(advice, "hint"));
    }

    private <T> T required(@Nullable T part, String what) {
        if (part != null) return part;
        throw new NullPointerException(
                "the " + what + " in the description of " + subject.guard() + " is null: leave out that call");
    }
}
