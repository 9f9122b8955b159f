package dev.weft.internal.threads;

/** Keeps the fields of a subclass off the cache line of the object before it, which another core may be writing. */
@SuppressWarnings("UnusedVariable")
abstract class Padded {
    // The int fills the gap after the header, where the JVM would otherwise put a field of the subclass.
    private int gap;
    private long a, b, c, d, e, f, g;
}
