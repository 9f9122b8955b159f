package dev.weft.internal.util;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Makes one failure of several, and drops none. */
public final class Suppression {
    // Nothing is suppressed on a shared exception: every other caller would see it, and such additions would pile up.
    private static final WeakIdentitySet<Throwable> SHARED = new WeakIdentitySet<>();

    // Reading what is suppressed on a failure copies it all. A failure that gathers one more in each of many nested
    // groups would take quadratic time, so a crowded one is read again only for a newcomer that has been seen before.
    private static final int CROWD = 64;
    private static final WeakIdentitySet<Throwable> CROWDED = new WeakIdentitySet<>();
    private static final WeakIdentitySet<Throwable> IN_A_CROWD = new WeakIdentitySet<>();

    private Suppression() {}

    /** Notes that several callers may be given this exception, so that nothing is suppressed on it from now on. */
    public static void markShared(Throwable failure) {
        SHARED.add(failure);
    }

    public static boolean isShared(Throwable failure) {
        return SHARED.contains(failure);
    }

    /**
     * Returns the first failure with the others suppressed on it, each once: many tasks may throw one exception. If
     * callers share the first, or it ignores suppression, the others are logged instead.
     */
    public static Throwable combine(List<? extends Throwable> failures) {
        Throwable first = failures.getFirst();
        if (failures.size() == 1) return first;
        boolean crowded = CROWDED.contains(first);
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        seen.add(first);
        if (!crowded || failures.stream().anyMatch(each -> each != first && IN_A_CROWD.contains(each))) {
            Collections.addAll(seen, first.getSuppressed());
        }
        var later = failures.stream().filter(seen::add).toList();
        if (later.isEmpty()) return first;
        boolean shared = isShared(first);
        if (!shared) later.forEach(first::addSuppressed);
        // The JVM's own errors, such as StackOverflowError, ignore what is suppressed on them.
        if (!shared && (crowded || first.getSuppressed().length > 0)) {
            if (crowded || seen.size() > CROWD) {
                (crowded ? later : seen).forEach(IN_A_CROWD::add);
                CROWDED.add(first);
            }
        } else {
            String message = "A later failure could not be suppressed on the first, a "
                    + first.getClass().getName() + (shared ? " that other callers share" : "");
            later.forEach(each -> Log.error(message, each));
        }
        return first;
    }
}
