package dev.weft.test.internal.agent;

import dev.weft.test.internal.races.RaceRun;
import dev.weft.test.internal.races.Site;
import org.jspecify.annotations.Nullable;

/**
 * What rewritten code calls, with the number of its {@link Site}. Outside a run with {@code races()} a probe does
 * nothing. So does one with a null object, whose instruction is about to throw.
 */
public final class Probes {
    /** Plain, so that compiled loops need not reread it. A carrier sees its own change, and no other thread cares. */
    private static int runs;

    private Probes() {}

    /** On a carrier: says that a run with {@code races()} begins, or with -1 that it has ended. */
    public static synchronized void countRun(int change) {
        runs += change;
    }

    private static @Nullable RaceRun run() {
        return runs == 0 ? null : RaceRun.ofCaller();
    }

    /** Before an access to an object's field. */
    public static void field(@Nullable Object object, int site) {
        if (run() instanceof RaceRun run && object != null) run.field(object, Site.of(site));
    }

    /** Before an access to a static field. */
    public static void staticField(int site) {
        if (run() instanceof RaceRun run) run.field(null, Site.of(site));
    }

    /** After a read of a field that may hold an array or a collection. */
    public static void loaded(@Nullable Object value, int site) {
        if (run() instanceof RaceRun run && value != null) run.loaded(value, Site.of(site));
    }

    /** Before an access to an array. */
    public static void element(@Nullable Object array, int index, int site) {
        if (run() instanceof RaceRun run && array != null) run.element(array, index, Site.of(site));
    }

    /** Before a call on an object. */
    public static void call(@Nullable Object receiver, int site) {
        if (run() instanceof RaceRun run && receiver != null) run.call(receiver, null, Site.of(site));
    }

    /** Before a call whose first argument may be a key. */
    public static void call(@Nullable Object receiver, @Nullable Object key, int site) {
        if (run() instanceof RaceRun run && receiver != null) run.call(receiver, key, Site.of(site));
    }

    /** Before a call whose first argument may be an index. */
    public static void call(@Nullable Object receiver, int index, int site) {
        if (run() instanceof RaceRun run && receiver != null) run.call(receiver, index, Site.of(site));
    }

    /** Before a call of a static method or a constructor. */
    public static void staticCall(int site) {
        if (run() instanceof RaceRun run) run.call(null, null, Site.of(site));
    }

    /** Before a {@code synchronized} block. */
    public static void lock(@Nullable Object monitor, int site) {
        if (run() instanceof RaceRun run && monitor != null) run.lock(monitor, Site.of(site));
    }

    /** At the start of a {@code synchronized} method, with null for a static one. */
    public static void entered(@Nullable Object monitor, int site) {
        if (run() instanceof RaceRun run) run.entered(monitor, Site.of(site));
    }

    /** At the end of a {@code synchronized} block or method. */
    public static void unlock() {
        if (run() instanceof RaceRun run) run.unlock();
    }

    /** Before a stretch in which a task must not switch. */
    public static void mute() {
        if (run() instanceof RaceRun run) run.mute(1);
    }

    /** After such a stretch. */
    public static void unmute() {
        if (run() instanceof RaceRun run) run.mute(-1);
    }
}
