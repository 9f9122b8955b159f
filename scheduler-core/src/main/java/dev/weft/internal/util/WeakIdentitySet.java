package dev.weft.internal.util;

/** Remembers objects without keeping them alive. It works from any thread, and never switches tasks. */
public final class WeakIdentitySet<T> {
    private final TinyLock lock = new TinyLock();
    private final WeakIdentityMap<T, Boolean> members = new WeakIdentityMap<>(); // under lock
    private volatile boolean used;

    public void add(T member) {
        used = true;
        lock.lock();
        try {
            members.put(member, true);
        } finally {
            lock.unlock();
        }
    }

    public boolean contains(T candidate) {
        if (!used) return false;
        lock.lock();
        try {
            return members.get(candidate) != null;
        } finally {
            lock.unlock();
        }
    }
}
