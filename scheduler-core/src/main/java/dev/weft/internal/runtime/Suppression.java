package dev.weft.internal.runtime;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Makes one failure of several, and drops none. */
public final class Suppression {
    private Suppression() {}

    /** Returns the first failure with the others suppressed on it, each once: many tasks may throw one exception. */
    public static Throwable combine(List<? extends Throwable> failures) {
        Throwable first = failures.getFirst();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        seen.add(first);
        Collections.addAll(seen, first.getSuppressed());
        var later = failures.stream().filter(seen::add).toList();
        later.forEach(first::addSuppressed);
        // The JVM's own errors, such as StackOverflowError, ignore what is suppressed on them.
        if (first.getSuppressed().length == 0) {
            String message = "A later failure could not be suppressed on the first, a "
                    + first.getClass().getName();
            later.forEach(each -> Log.error(message, each));
        }
        return first;
    }
}
