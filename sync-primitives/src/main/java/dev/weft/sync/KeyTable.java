package dev.weft.sync;

import dev.weft.spi.Guard;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The concurrent hash table behind {@link SyncMap} and {@link SingleFlight}.
 *
 * <p>ConcurrentHashMap will not do: it calls {@code equals} inside a monitor, whose contention is a hidden switch, and
 * it walks in hash order, which for enums and plain objects differs from one JVM to the next and so defeats a replay.
 */
final class KeyTable<K, V> {
    // Lookups take no lock, so the keys' own code runs outside the guard. Changes are made under it, once it is seen
    // that what the lookup saw still stands.
    // Invariant: chains are immutable, and an array that has been replaced never changes again.
    // Invariant: with guard free, an entry has a value exactly if it is in a chain and in the list by age.
    private static final int MINIMUM_CAPACITY = 8;
    private static final int MAXIMUM_CAPACITY = 1 << 30;

    static final class Entry<K, V> {
        final K key;
        private final int hash;
        private final long serial;
        private volatile @Nullable V value;
        private volatile @Nullable Entry<K, V> newer; // stays after removal, so that a walk standing here can go on
        private @Nullable Entry<K, V> older; // under guard

        private Entry(K key, int hash, long serial, V value) {
            this.key = key;
            this.hash = hash;
            this.serial = serial;
            this.value = value;
        }

        /** Returns null once the entry has been removed. */
        @Nullable
        V value() {
            return value;
        }
    }

    private record Chain<K, V>(Entry<K, V> entry, @Nullable Chain<K, V> rest) {}

    private final Guard guard;
    private volatile AtomicReferenceArray<@Nullable Chain<K, V>> chains = new AtomicReferenceArray<>(MINIMUM_CAPACITY);

    // Under guard.
    private @Nullable Entry<K, V> oldest;
    private @Nullable Entry<K, V> newest;
    private long nextSerial;
    private int size;

    KeyTable(Guard guard) {
        this.guard = guard;
    }

    int size() {
        guard.lock();
        try {
            return size;
        } finally {
            guard.unlock();
        }
    }

    @Nullable
    Entry<K, V> find(Object key) {
        int hash = hash(key);
        return search(chainOf(hash), key, hash);
    }

    /** Returns the key's entry, which is a new one that holds {@code value} if there was none. */
    Insertion<K, V> findOrInsert(K key, V value) {
        int hash = hash(key);
        while (true) {
            Chain<K, V> chain = chainOf(hash);
            Entry<K, V> entry = search(chain, key, hash);
            V present = entry == null ? null : entry.value;
            if (entry != null && present != null) return new Insertion<>(entry, present);
            entry = insertUnlessChanged(chain, key, hash, value);
            if (entry != null) return new Insertion<>(entry, null);
        }
    }

    /** An entry, and the value that was found in it: null if the entry is new. */
    record Insertion<K, V>(Entry<K, V> entry, @Nullable V found) {}

    /** Replaces the entry's value if it is still that very object. A null replacement removes the entry. */
    boolean replace(Entry<K, V> entry, V expected, @Nullable V replacement) {
        guard.lock();
        try {
            if (entry.value != expected) return false;
            entry.value = replacement;
            if (replacement == null) unlink(entry);
            return true;
        } finally {
            guard.unlock();
        }
    }

    /** Begins a walk, oldest first, over the entries that exist now. So it meets no key twice, and it ends. */
    Walk<K, V> walk() {
        guard.lock();
        try {
            return new Walk<>(oldest, nextSerial);
        } finally {
            guard.unlock();
        }
    }

    static final class Walk<K, V> {
        private final long end;
        private @Nullable Entry<K, V> ahead;

        private Walk(@Nullable Entry<K, V> first, long end) {
            ahead = first;
            this.end = end;
        }

        /** Returns the next entry, which may have been removed since; null at the end. */
        @Nullable
        Entry<K, V> next() {
            Entry<K, V> entry = ahead;
            if (entry == null || entry.serial >= end) return null;
            ahead = entry.newer;
            return entry;
        }
    }

    private static int hash(Object key) {
        int hash = key.hashCode();
        return hash ^ (hash >>> 16);
    }

    private @Nullable Chain<K, V> chainOf(int hash) {
        AtomicReferenceArray<@Nullable Chain<K, V>> current = chains;
        return current.get(hash & (current.length() - 1));
    }

    private @Nullable Entry<K, V> search(@Nullable Chain<K, V> chain, Object key, int hash) {
        for (Chain<K, V> link = chain; link != null; link = link.rest) {
            Entry<K, V> entry = link.entry;
            if (entry.hash == hash && (entry.key == key || key.equals(entry.key))) return entry;
        }
        return null;
    }

    @SuppressWarnings("ReferenceEquality") // An unchanged chain is the same object; equals would walk it.
    private @Nullable Entry<K, V> insertUnlessChanged(@Nullable Chain<K, V> searched, K key, int hash, V value) {
        guard.lock();
        try {
            if (chainOf(hash) != searched) return null;
            if (size >= chains.length() && size < MAXIMUM_CAPACITY) resize(chains.length() * 2);
            Entry<K, V> entry = new Entry<>(key, hash, nextSerial++, value);
            prepend(chains, entry);
            entry.older = newest;
            if (newest == null) oldest = entry;
            else newest.newer = entry;
            newest = entry;
            size++;
            return entry;
        } finally {
            guard.unlock();
        }
    }

    private void unlink(Entry<K, V> entry) {
        int index = entry.hash & (chains.length() - 1);
        Chain<K, V> others = null;
        for (Chain<K, V> link = chains.get(index); link != null; link = link.rest) {
            if (link.entry != entry) others = new Chain<>(link.entry, others);
        }
        chains.setRelease(index, others);

        Entry<K, V> older = entry.older;
        Entry<K, V> newer = entry.newer;
        if (older == null) oldest = newer;
        else older.newer = newer;
        if (newer == null) newest = older;
        else newer.older = older;
        entry.older = null;
        if (--size < chains.length() / 8 && chains.length() > MINIMUM_CAPACITY) resize(chains.length() / 2);
    }

    private void resize(int capacity) {
        AtomicReferenceArray<@Nullable Chain<K, V>> resized = new AtomicReferenceArray<>(capacity);
        for (Entry<K, V> entry = oldest; entry != null; entry = entry.newer) prepend(resized, entry);
        chains = resized;
    }

    private void prepend(AtomicReferenceArray<@Nullable Chain<K, V>> table, Entry<K, V> entry) {
        int index = entry.hash & (table.length() - 1);
        table.setRelease(index, new Chain<>(entry, table.get(index)));
    }
}
