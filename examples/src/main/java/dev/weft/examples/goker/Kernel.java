package dev.weft.examples.goker;

/** A bug reduced to its tasks and primitives, and its repair. An instance serves one run. */
abstract class Kernel {
    /** Whether this is the repaired twin. Set before {@link #main} starts. */
    boolean fixed;

    /** The main task. It often returns at once: the others run on, and any that cannot end is a leak. */
    abstract void main();
}
