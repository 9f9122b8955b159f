package dev.weft.internal.task;

import dev.weft.internal.util.Fields;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.SpinLock;
import dev.weft.internal.util.Text;
import dev.weft.spi.Guard;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A guard's lock word, and what the scheduler knows of the primitive behind it. */
public final class GuardState extends Guard implements SpinLock {
    // A guard's home is the scheduler whose task made it. It is null if an ordinary thread made it, or if it guards one
    // of the scheduler's own waits.
    // Invariant: (home, serial) is unique among guards that a select can meet, and is their lock order.
    // Invariant: foreign is set before anyone but home's tasks changes the primitive, and is never cleared.

    /** The describer of a primitive whose name says it all. */
    public static final Describer NOTHING_TO_ADD = _ -> {};

    private static final VarHandle LOCKED = Fields.handle(MethodHandles.lookup(), "locked", boolean.class);
    private static final AtomicLong HOMELESS_SERIALS = new AtomicLong();
    private static final AtomicLong HIDDEN_SERIALS = new AtomicLong();

    public final @Nullable SchedulerCore home;
    public final String kind;
    public final Describer describer;
    private final long serial;
    private volatile boolean locked;
    private volatile boolean shared;
    private volatile @Nullable String name;
    private volatile boolean foreign;

    /** Whether a wait on it was part of a deadlock verdict, which an outsider's touch would disprove. */
    private volatile boolean judged;

    private GuardState(@Nullable SchedulerCore home, long serial, String kind, Describer describer) {
        this.home = home;
        this.serial = serial;
        this.kind = kind;
        this.describer = describer;
    }

    /** Returns whether an outsider has ever used the primitive. Always false if it has no home. */
    public boolean foreign() {
        return foreign;
    }

    /** Returns the guard of a new primitive. */
    public static GuardState create(String kind, Describer describer) {
        Objects.requireNonNull(kind, "a Guard needs its primitive's kind, such as \"Chan\"");
        Objects.requireNonNull(describer, "the describer is null: use Guard.of(kind) for none");
        SchedulerCore home = Waiter.ofCaller().scheduler;
        long serial = home == null ? HOMELESS_SERIALS.incrementAndGet() : home.dispatcher.nextGuardSerial();
        return new GuardState(home, serial, kind, describer);
    }

    /** Returns a guard for one of the scheduler's own waits. It takes no number from the user's primitives. */
    public static GuardState unnumbered(String kind, Describer describer) {
        return new GuardState(null, 0, kind, describer);
    }

    /** Like {@link #unnumbered}, for a wait that a select can meet. A negative serial gives it a place in the order. */
    static GuardState selectable(String kind, String name, Describer describer) {
        var guard = new GuardState(null, HIDDEN_SERIALS.decrementAndGet(), kind, describer);
        guard.name(name);
        return guard;
    }

    @Override
    public void lock() {
        if (!LOCKED.compareAndSet(this, false, true)) SpinLock.lockContended(this);
    }

    @Override
    public boolean lockIfFree() {
        return !locked && LOCKED.compareAndSet(this, false, true);
    }

    @Override
    public void afterLongSpin() {
        Waiter.ofCaller().parkIfAbandoned();
    }

    @Override
    public void unlock() {
        LOCKED.setRelease(this, false);
    }

    @Override
    public void name(String name) {
        this.name = Objects.requireNonNull(name, "the name is null: leave out named(...) for a numbered one");
    }

    public long serial() {
        return serial;
    }

    /** Returns the name that the user gave, or null. */
    public @Nullable String givenName() {
        return name;
    }

    @Override
    public void share() {
        shared = true;
    }

    @Override
    public boolean isShared() {
        return shared;
    }

    /** Notes that a deadlock verdict rests on a wait for this primitive. */
    public void noteVerdict() {
        judged = true;
    }

    /** Warns if a deadlock verdict rested on this primitive, which an outsider is now using. */
    void disproveVerdict(Waiter outsider) {
        if (!judged) return;
        judged = false;
        Log.warn(outsider + " used " + this + " after a deadlock was reported on it. If it was meant to end that wait,"
                + " the verdict was wrong: declare the primitive shared().");
    }

    /** Notes a use by anyone but the tasks of its home. */
    void touchedBy(Waiter outsider) {
        if (!foreign) foreign = true;
        if (home != null) home.dispatcher.touchedFromOutside(this, outsider);
    }

    @Override
    public int compareTo(Guard other) {
        var that = (GuardState) other;
        int byHome = Long.compare(home == null ? 0 : home.id, that.home == null ? 0 : that.home.id);
        return byHome != 0 ? byHome : Long.compare(serial, that.serial);
    }

    @Override
    public String toString() {
        return describe(kind, name, serial);
    }

    public static String describe(String kind, @Nullable String givenName, long serial) {
        if (givenName != null) return kind + " " + Text.quote(givenName);
        return serial == 0 ? kind : kind + "#" + serial;
    }
}
