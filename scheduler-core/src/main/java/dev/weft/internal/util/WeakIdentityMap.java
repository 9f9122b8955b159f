package dev.weft.internal.util;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map that does not keep its keys alive, unless their values do. It needs its user's lock, and never switches. */
public final class WeakIdentityMap<K, V> {
    // A WeakHashMap would run an object's own equals under that lock, and take a monitor, where a task can switch.

    private static final int FIRST_SWEEP = 64;

    private Map<Mark, V> entries = new HashMap<>();
    private int sweepAt = FIRST_SWEEP;

    public @Nullable V get(K key) {
        return entries.get(new Mark(key));
    }

    public void put(K key, V value) {
        if (entries.put(new Mark(key), value) == null && entries.size() >= sweepAt) {
            entries.keySet().removeIf(mark -> mark.refersTo(null));
            sweepAt = Math.max(FIRST_SWEEP, 2 * entries.size());
        }
    }

    public void remove(K key) {
        entries.remove(new Mark(key));
        // A HashMap never shrinks by itself.
        if (sweepAt > FIRST_SWEEP && entries.size() < sweepAt / 8) {
            entries = new HashMap<>(entries);
            sweepAt = Math.max(FIRST_SWEEP, 2 * entries.size());
        }
    }

    private static final class Mark extends WeakReference<Object> {
        private final int hash;

        Mark(Object key) {
            super(key);
            hash = System.identityHashCode(key);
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
