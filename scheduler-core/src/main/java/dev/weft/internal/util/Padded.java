package dev.weft.internal.util;

/** Keeps a subclass's fields off the cache lines of the object before it. Processors fetch lines in pairs. */
public abstract class Padded {
    int fillsTheHeader;
    long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13;
}
