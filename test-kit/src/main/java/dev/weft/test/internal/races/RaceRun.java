package dev.weft.test.internal.races;

import dev.weft.Task;
import dev.weft.internal.sim.CallingTask;
import dev.weft.internal.sim.Chooser;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.test.internal.Access;
import dev.weft.test.internal.races.Pace.Offer;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** Answers the probes of one run. Its public methods run in the task that reached the probe, unless they say otherwise. */
public final class RaceRun {
    // Invariant: a task is in `paused` exactly while it stands at a switch point with only its pending access to come.
    // Invariant: no switch depends on a hash code, a site's number or a cache, so a token means the same in any JVM.
    private static final Operation READ_ELEMENT = Operation.immediate("read an array element");
    private static final Operation WRITE_ELEMENT = Operation.immediate("write an array element");

    /** The chooser of a run. */
    public interface Host extends Chooser {
        /** Returns null for a run without {@code races()}. */
        @Nullable
        RaceRun races();

        /** Says what the step at the next switch point will touch. */
        void aims(Access next);

        /** Says that the next step explains nothing, unless its task is switched just before it. */
        default void nextIsMinor() {}

        /** Says that other runs may from here on offer other switches, although the body does the same. */
        void mayDiffer();

        /** Returns whether the run has failed. */
        boolean hasFailed();
    }

    private final RaceSearch search;
    private final Host host;
    private final Pace pace;
    private final @Nullable Scouting learning;
    private final @Nullable Scouting learnt;
    private final List<RaceTask> paused = new ArrayList<>();
    private @Nullable RaceTask[] tasks = new RaceTask[8]; // by id
    private @Nullable Map<Object, Mirror> mirrors;
    private @Nullable Set<Object> excused;
    private boolean sawProbe;
    private boolean raced;

    RaceRun(RaceSearch search, Host host, Pace pace, @Nullable Scouting learning, @Nullable Scouting learnt) {
        this.search = search;
        this.host = host;
        this.pace = pace;
        this.learning = learning;
        this.learnt = learnt;
    }

    /** From any thread: returns the run that the caller is a task of, or null. */
    public static @Nullable RaceRun ofCaller() {
        return CallingTask.chooser() instanceof Host host ? host.races() : null;
    }

    boolean sawProbe() {
        return sawProbe;
    }

    private RaceTask caller() {
        Task handle = CallingTask.handle();
        int id = Math.toIntExact(handle.id());
        if (id >= tasks.length) tasks = Arrays.copyOf(tasks, 2 * id);
        RaceTask task = tasks[id];
        if (task == null) {
            task = new RaceTask(handle);
            tasks[id] = task;
            sawProbe = true;
        }
        task.inObjectWait = false;
        return task;
    }

    private boolean maySwitch(RaceTask task) {
        // A failed run can end a task that spins only at a switch point.
        return task.muted == 0 && (!CallingTask.isAlone() || host.hasFailed()) && CallingTask.maySwitch();
    }

    /** Opens, or with -1 closes, a stretch in which the caller is not to be switched. */
    public void mute(int change) {
        RaceTask me = caller();
        me.muted = Math.max(0, me.muted + change);
    }

    /** Before an access to a field. The object is null if the field is static. */
    public void field(@Nullable Object object, Site site) {
        RaceTask me = caller();
        if (!maySwitch(me)) return;
        Variable variable = variableOf(me, site);
        if (variable.use() == Variable.Use.CONSTANT) return;
        Object target = object != null
                ? object
                : Objects.requireNonNull(variable.field()).getDeclaringClass();
        boolean writes = site.kind == Site.Kind.WRITE;
        Operation operation = writes ? variable.write() : variable.read();
        int part = variable.label().hashCode();
        if (variable.use() == Variable.Use.PLAIN) {
            touch(me, new Touch(target, variable, part, null, writes, site, operation));
        } else {
            synchronize(me, new Access(target, part, writes, false, site.code), site, operation);
        }
    }

    /** After a read of a field that may hold an array or a collection. */
    public void loaded(Object value, Site site) {
        RaceTask me = caller();
        if (me.muted > 0) return;
        Variable variable = variableOf(me, site);
        if (!(variable.field() instanceof Field field) || field.isSynthetic()) return;
        me.loaded(value, variable);
        if (!search.ignored.isEmpty() && search.ignored.contains(field)) {
            if (excused == null) excused = Collections.newSetFromMap(new IdentityHashMap<>());
            excused.add(value);
        }
    }

    private Variable variableOf(RaceTask me, Site site) {
        if (site.variable instanceof Variable known) return known;
        // A class loader may be the user's own code.
        me.muted++;
        try {
            Variable found = Variable.in(site.owner(), site.member.name());
            site.variable = found;
            return found;
        } catch (ClassNotFoundException | LinkageError e) {
            search.couldNotRead(site.member.owner(), e);
            return Variable.UNKNOWN;
        } finally {
            me.muted--;
        }
    }

    /** Before an access to an array. */
    public void element(Object array, int index, Site site) {
        RaceTask me = caller();
        if (!maySwitch(me) || index < 0 || index >= Array.getLength(array)) return;
        boolean writes = site.kind == Site.Kind.WRITE;
        touch(me, new Touch(array, null, index, null, writes, site, writes ? WRITE_ELEMENT : READ_ELEMENT));
    }

    /** Before a call. The receiver is null for a static method and a constructor. */
    public void call(@Nullable Object receiver, @Nullable Object key, Site site) {
        RaceTask me = caller();
        if (me.muted > 0 || !(calleeOf(me, receiver, site) instanceof Callee callee)) return;
        if (me.owesSwitch && me.held.isEmpty()) {
            // Its next call is the nearest place at which another task can still get in between two such methods.
            me.owesSwitch = false;
            if (maySwitch(me)) synchronize(me, new Access(null, 0, true, false, site.code), site, callee.operation());
        }
        if (callee.kind() == Callee.Kind.NONE) return;
        if (receiver instanceof StampedLock) me.calledStampedLock(site);
        if (callee.kind() == Callee.Kind.UNSEEN || callee.kind() == Callee.Kind.SYNCHRONIZED) search.ran(callee.home());
        if (!maySwitch(me)) return;
        Object target = receiver != null ? receiver : callee.home();
        Operation operation = callee.operation();
        switch (callee.kind()) {
            case SYNCHRONIZED -> approach(me, mirrorOf(target), site);
            case CONCURRENT -> {
                Object known = receiver instanceof VarHandle ? null : receiver;
                synchronize(me, new Access(known, 0, callee.writes(), false, site.code), site, operation);
            }
            case PLAIN -> {
                boolean writes = callee.writes() || PlainObjects.writesAnyway(target, site.member.name());
                if (receiver != null) touch(me, new Touch(receiver, null, 0, key, writes, site, operation));
            }
            case VIEW, UNSEEN -> {
                // Nothing says whether it is safe, so it is never a race. It may be half of a check-then-act, though.
                if (learning != null) learning.saw(me.id, target, 0, true, site);
                if (offerAt(me, site, true) != Offer.NONE) {
                    if (callee.kind() == Callee.Kind.VIEW) host.nextIsMinor();
                    pass(new Access(target, 0, true, false, site.code), operation);
                }
            }
            case SPIN -> {
                if (offerAt(me, site, false) != Offer.NONE) {
                    pass(new Access(null, 0, false, false, site.code), operation);
                    CallingTask.yieldTurn();
                }
            }
            case NONE -> {}
        }
    }

    private @Nullable Callee calleeOf(RaceTask me, @Nullable Object receiver, Site site) {
        Class<?> start = receiver != null && site.kind == Site.Kind.VIRTUAL_CALL ? receiver.getClass() : null;
        if (site.lastCallee instanceof Callee last && (start == null || last.start() == start)) return last;
        me.muted++;
        try {
            Callee found = Callee.of(start != null ? start : site.owner(), site.member, search.coverage::isUnseen);
            site.lastCallee = found;
            return found;
        } catch (ClassNotFoundException | LinkageError _) {
            return null; // the call itself is about to fail
        } finally {
            me.muted--;
        }
    }

    private void touch(RaceTask me, Touch touch) {
        for (int i = 0; i < paused.size(); i++) {
            RaceTask other = paused.get(i);
            Touch theirs = Objects.requireNonNull(other.pending);
            if (touch.overlaps(theirs)) judge(other, theirs, me, touch);
        }
        Site site = touch.site();
        if (learning != null) learning.saw(me.id, touch.target(), touch.part(), touch.writes(), site);
        Offer offer = offerAt(me, site, true);
        if (offer == Offer.NONE) return;
        me.pending = touch;
        paused.add(me);
        host.nextIsMinor();
        try {
            pass(new Access(touch.target(), touch.part(), touch.writes(), true, site.code), touch.operation());
            if (offer == Offer.YIELD) CallingTask.yieldTurn();
        } finally {
            paused.remove(me);
            me.pending = null;
        }
    }

    private void judge(RaceTask other, Touch theirs, RaceTask me, Touch mine) {
        if (raced || host.hasFailed() || isExcused(mine)) return;
        if (!mine.writes() && me.readsOptimistically(mine.site())) return;
        if (!theirs.writes() && other.readsOptimistically(theirs.site())) return;
        me.muted++;
        try {
            if (mine.isCall() && !PlainObjects.clash(theirs, mine)) return;
            raced = true;
            host.leaving(me.handle, mine.operation(), null);
            CallingTask.failRun(new DataRace(other, theirs, me, mine));
        } finally {
            me.muted--;
        }
    }

    private boolean isExcused(Touch touch) {
        if (touch.variable() instanceof Variable variable) return search.ignored.contains(variable.field());
        return excused != null && excused.contains(touch.target());
    }

    private void synchronize(RaceTask me, Access access, Site site, Operation operation) {
        Offer offer = offerAt(me, site, false);
        if (offer != Offer.NONE) pass(access, operation);
        if (offer == Offer.YIELD) CallingTask.yieldTurn();
    }

    private Offer offerAt(RaceTask me, Site site, boolean plain) {
        boolean isPrivate = plain && learnt != null && learnt.isPrivate(site);
        Offer offer = pace.visit(me.id, site, plain, isPrivate);
        if (isPrivate || pace.varied(me.id, site, plain)) host.mayDiffer();
        if (offer == Offer.NONE && pace.isFixed()) search.skippedInLoop(site);
        return offer;
    }

    private void pass(Access access, Operation operation) {
        host.aims(access);
        SchedulerWaiter.checkpoint(operation);
    }

    /** Before a {@code synchronized} block. */
    public void lock(Object monitor, Site site) {
        RaceTask me = caller();
        Mirror mirror = mirrorOf(monitor);
        if (maySwitch(me)) approach(me, mirror, site);
        hold(me, mirror);
    }

    /** At the start of a {@code synchronized} method. The monitor is null if the method is static. */
    public void entered(@Nullable Object monitor, Site site) {
        RaceTask me = caller();
        try {
            Mirror mirror = mirrorOf(monitor != null ? monitor : site.owner());
            me.owesSwitch |= me.approached != mirror && me.held.isEmpty() && maySwitch(me);
            hold(me, mirror);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("A class that is running is unknown to its loader", e);
        }
    }

    private void approach(RaceTask me, Mirror mirror, Site site) {
        if (me.held.contains(mirror)) return;
        me.approached = mirror;
        Offer offer = offerAt(me, site, false);
        if (offer != Offer.NONE) {
            host.aims(new Access(mirror.monitor, 0, true, false, site.code));
            SchedulerWaiter.checkpoint(Mirror.LOCK, mirror.guard);
        }
        if (offer == Offer.YIELD) CallingTask.yieldTurn();
        mirror.awaitFree(me.waiter);
    }

    private static void hold(RaceTask me, Mirror mirror) {
        me.approached = null;
        me.held.add(mirror);
        mirror.hold(me);
    }

    /** At the end of a {@code synchronized} block or method. They nest, so it is the innermost that ends. */
    public void unlock() {
        RaceTask me = caller();
        if (!me.held.isEmpty()) me.held.removeLast().release(me);
    }

    /** On the carrier: a task has begun to wait in {@code Object.wait}. */
    public void releasing(Task task) {
        if (task.id() >= tasks.length || !(tasks[(int) task.id()] instanceof RaceTask waiting)) return;
        waiting.inObjectWait = true;
        waiting.held.forEach(Mirror::admitWaiters);
    }

    private Mirror mirrorOf(Object monitor) {
        if (mirrors == null) mirrors = new IdentityHashMap<>(4);
        return mirrors.computeIfAbsent(monitor, Mirror::new);
    }
}
