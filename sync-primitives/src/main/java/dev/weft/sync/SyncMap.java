package dev.weft.sync;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A concurrent map that never blocks, and whose operations a simulation sees. No method switches, and all work in a
 * cancelled task. Null keys and values are refused. Storing a value happens-before every read of it.
 *
 * <p>Each operation on one key is atomic. No lock is held around the caller's code, so the function given to {@code
 * compute}, {@code merge} and their kin may park or use the map; but under contention it may run more than once, or in
 * several callers, of whom one wins. To run it just once, use a {@link SingleFlight}.
 *
 * <p>A walk is no snapshot. It visits the keys that were present when it began, in the order they were added, less
 * those removed before it gets to them. Removing a value or an entry through a view spares a different value that was
 * stored since the walk saw it. Keys with equal hash codes are searched one by one.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class SyncMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
    private static final Operation GET = Operation.immediate("get");
    private static final Operation PUT = Operation.immediate("put");
    private static final Operation REPLACE = Operation.immediate("replace");
    private static final Operation REMOVE = Operation.immediate("remove");
    private static final Operation SIZE = Operation.immediate("size");
    private static final Operation WALK = Operation.immediate("walk");

    private final Guard guard = Guard.of("SyncMap");
    private final KeyTable<K, V> table = new KeyTable<>(guard);

    /** Makes an empty map. */
    public SyncMap() {}

    /** Returns the number of keys. */
    @Override
    public int size() {
        SchedulerWaiter.checkpoint(SIZE, guard);
        return table.size();
    }

    /** Returns whether the key has a value. */
    @Override
    public boolean containsKey(Object key) {
        return get(key) != null;
    }

    /** Returns the key's value, or null if it has none. */
    @Override
    public @Nullable V get(Object key) {
        begin(GET, key);
        KeyTable.Entry<K, V> entry = table.find(key);
        return entry == null ? null : entry.value();
    }

    /** Sets the key's value, and returns the one it had, or null. */
    @Override
    public @Nullable V put(K key, V value) {
        requireValue(value);
        begin(PUT, key);
        while (true) {
            KeyTable.Insertion<K, V> insertion = table.findOrInsert(key, value);
            V found = insertion.found();
            if (found == null || table.replace(insertion.entry(), found, value)) return found;
        }
    }

    /** Sets the key's value unless it has one, and returns the one it had, or null. */
    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        requireValue(value);
        begin(PUT, key);
        return table.findOrInsert(key, value).found();
    }

    /** Sets the key's value only if it has one, and returns the one it had, or null. */
    @Override
    public @Nullable V replace(K key, V value) {
        return change(REPLACE, key, null, requireValue(value));
    }

    /** Sets the key's value only if its present one equals {@code expected}, and returns whether it did. */
    @Override
    public boolean replace(K key, V expected, V value) {
        return change(REPLACE, key, requireValue(expected), requireValue(value)) != null;
    }

    /** Removes the key, and returns the value it had, or null. */
    @Override
    public @Nullable V remove(Object key) {
        return change(REMOVE, key, null, null);
    }

    /** Removes the key only if its value equals {@code expected}, and returns whether it did. */
    @Override
    public boolean remove(Object key, Object expected) {
        return change(REMOVE, key, requireValue(expected), null) != null;
    }

    /** Removes the keys that are present now, one at a time. */
    @Override
    public void clear() {
        SchedulerWaiter.checkpoint(REMOVE, guard);
        KeyTable.Walk<K, V> walk = table.walk();
        for (KeyTable.Entry<K, V> entry = walk.next(); entry != null; entry = walk.next()) change(entry, null, null);
    }

    /** Returns a live view of the entries. It supports removal and {@code setValue}, but no adding. */
    @Override
    public Set<Map.Entry<K, V>> entrySet() {
        return new SetView<>(Function.identity(), false) {
            @Override
            public boolean contains(@Nullable Object candidate) {
                return candidate instanceof Map.Entry<?, ?> entry
                        && isStorable(entry)
                        && entry.getValue().equals(get(entry.getKey()));
            }

            @Override
            public boolean remove(@Nullable Object candidate) {
                return candidate instanceof Map.Entry<?, ?> entry
                        && isStorable(entry)
                        && SyncMap.this.remove(entry.getKey(), entry.getValue());
            }
        };
    }

    /** Returns a live view of the keys. It supports removal, but no adding. */
    @Override
    public Set<K> keySet() {
        return new SetView<>(Map.Entry::getKey, true) {
            @Override
            public boolean contains(Object key) {
                return containsKey(key);
            }

            @Override
            public boolean remove(Object key) {
                return SyncMap.this.remove(key) != null;
            }
        };
    }

    /** Returns a live view of the values. It supports removal, but no adding. */
    @Override
    public Collection<V> values() {
        return new AbstractCollection<>() {
            @Override
            public Iterator<V> iterator() {
                return new Walker<>(Map.Entry::getValue, false);
            }

            @Override
            public Spliterator<V> spliterator() {
                return unsized(iterator());
            }

            @Override
            public int size() {
                return SyncMap.this.size();
            }

            @Override
            public void clear() {
                SyncMap.this.clear();
            }
        };
    }

    private void begin(Operation operation, Object key) {
        Objects.requireNonNull(key, "the key is null, which a SyncMap cannot hold");
        SchedulerWaiter.checkpoint(operation, guard);
    }

    private static <T> T requireValue(T value) {
        return Objects.requireNonNull(value, "the value is null, which a SyncMap cannot hold: remove the key instead");
    }

    private static boolean isStorable(Map.Entry<?, ?> entry) {
        return entry.getKey() != null && entry.getValue() != null;
    }

    private @Nullable V change(Operation operation, Object key, @Nullable Object expected, @Nullable V replacement) {
        begin(operation, key);
        KeyTable.Entry<K, V> entry = table.find(key);
        return entry == null ? null : change(entry, expected, replacement);
    }

    /** A null {@code expected} matches any value, and a null replacement removes. Returns what was replaced, or null. */
    private @Nullable V change(KeyTable.Entry<K, V> entry, @Nullable Object expected, @Nullable V replacement) {
        while (true) {
            V present = entry.value();
            if (present == null || (expected != null && !Objects.equals(expected, present))) return null;
            if (table.replace(entry, present, replacement)) return present;
        }
    }

    // The default spliterator promises a size, and a stream fails if the map changes under it.
    private static <T> Spliterator<T> unsized(Iterator<T> iterator) {
        return Spliterators.spliteratorUnknownSize(
                iterator, Spliterator.CONCURRENT | Spliterator.NONNULL | Spliterator.ORDERED);
    }

    private abstract class SetView<T> extends AbstractSet<T> {
        private final Function<Map.Entry<K, V>, T> part;
        private final boolean ofKeys;

        SetView(Function<Map.Entry<K, V>, T> part, boolean ofKeys) {
            this.ofKeys = ofKeys;
            this.part = part;
        }

        @Override
        public Iterator<T> iterator() {
            return new Walker<>(part, ofKeys);
        }

        @Override
        public Spliterator<T> spliterator() {
            return unsized(iterator());
        }

        @Override
        public int size() {
            return SyncMap.this.size();
        }

        @Override
        public void clear() {
            SyncMap.this.clear();
        }
    }

    private final class Walker<T> implements Iterator<T> {
        private final Function<Map.Entry<K, V>, T> part;
        private final boolean ofKeys;
        private final KeyTable.Walk<K, V> walk = table.walk();
        private Map.@Nullable Entry<K, V> upcoming;
        private Map.@Nullable Entry<K, V> removable;

        Walker(Function<Map.Entry<K, V>, T> part, boolean ofKeys) {
            this.ofKeys = ofKeys;
            this.part = part;
        }

        @Override
        public boolean hasNext() {
            if (upcoming == null) SchedulerWaiter.checkpoint(WALK, guard);
            while (upcoming == null) {
                KeyTable.Entry<K, V> entry = walk.next();
                if (entry == null) return false;
                V value = entry.value();
                if (value != null) upcoming = new WriteThrough<>(SyncMap.this, entry.key, value);
            }
            return true;
        }

        @Override
        public T next() {
            Map.Entry<K, V> entry = hasNext() ? upcoming : null;
            if (entry == null) throw new NoSuchElementException("the walk is over: check hasNext first");
            upcoming = null;
            removable = entry;
            return part.apply(entry);
        }

        @Override
        public void remove() {
            Map.Entry<K, V> entry = removable;
            if (entry == null) throw new IllegalStateException("there is nothing to remove: call next first");
            removable = null;
            change(REMOVE, entry.getKey(), ofKeys ? null : entry.getValue(), null);
        }
    }

    @SuppressWarnings("serial") // Serializable only by inheritance, like the entries of the JDK's maps.
    private static final class WriteThrough<K, V> extends SimpleEntry<K, V> {
        private final SyncMap<K, V> map;

        WriteThrough(SyncMap<K, V> map, K key, V value) {
            super(key, value);
            this.map = map;
        }

        @Override
        public V setValue(V value) {
            map.put(getKey(), value);
            return super.setValue(value);
        }
    }
}
