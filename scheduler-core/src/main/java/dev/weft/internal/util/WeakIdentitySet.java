package dev.weft.internal.util;

import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;

/** Remembers objects without keeping them alive. It works from any thread, and never switches tasks. */
public final class WeakIdentitySet<T> {
    // A WeakHashMap would run an object's own equals under the lock, and take a monitor, where a task can switch.

    private static final int FIRST_SWEEP = 64;

    private final TinyLock lock = new TinyLock();
    private final Set<Mark> marks = new HashSet<>(); // under lock
    private int sweepAt = FIRST_SWEEP; // under lock
    private volatile boolean used;

    public void add(T member) {
        var mark = new Mark(member);
        used = true;
        lock.lock();
        try {
            if (marks.add(mark) && marks.size() >= sweepAt) {
                marks.removeIf(each -> each.refersTo(null));
                sweepAt = Math.max(FIRST_SWEEP, 2 * marks.size());
            }
        } finally {
            lock.unlock();
        }
    }

    public boolean contains(T candidate) {
        if (!used) return false;
        var mark = new Mark(candidate);
        lock.lock();
        try {
            return marks.contains(mark);
        } finally {
            lock.unlock();
        }
    }

    private static final class Mark extends WeakReference<Object> {
        private final int hash;

        Mark(Object member) {
            super(member);
            hash = System.identityHashCode(member);
        }

        @Override
        public boolean equals(Object other) {
            return this == other || (other instanceof Mark mark && get() instanceof Object own && mark.refersTo(own));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
