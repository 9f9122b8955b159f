package dev.weft.scope;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Rethrowing for code that passes on what a body threw. */
final class Failures {
    private Failures() {}

    /** Throws a failure unchanged. Only bodies that declare {@code X} can have thrown a checked one. */
    @SuppressWarnings("unchecked")
    static <X extends Throwable> RuntimeException rethrow(Throwable failure) throws X {
        throw (X) failure;
    }

    /** Returns the first failure with the others suppressed on it, each once: many tasks may throw one exception. */
    static Throwable combine(List<Throwable> failures) {
        Throwable first = failures.getFirst();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        seen.add(first);
        Collections.addAll(seen, first.getSuppressed());
        for (Throwable failure : failures) {
            if (seen.add(failure)) first.addSuppressed(failure);
        }
        return first;
    }
}
