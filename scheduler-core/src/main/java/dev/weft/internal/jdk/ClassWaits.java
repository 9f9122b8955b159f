package dev.weft.internal.jdk;

/**
 * Since JDK 26 a virtual thread unmounts while another thread links or initializes a class that it needs. That can
 * happen at almost any instruction, and nothing public tells it from a wait for a monitor.
 */
public final class ClassWaits {
    private static final boolean UNMOUNT = Runtime.version().feature() >= 26;

    /** Set before the first carrier starts. */
    private static int markOffset;

    private ClassWaits() {}

    /** Finds out how this JVM marks such a wait, or throws. Earlier JDKs need nothing. */
    static void learn() {
        if (UNMOUNT && markOffset == 0) markOffset = Experiments.run(new ClassWaitProbe());
    }

    /** Returns whether a virtual thread is off its carrier for a class. Needs {@link VirtualThreads#require}. */
    public static boolean isUnmountedForClass(Thread virtual) {
        return UNMOUNT && StackChunks.byteAt(virtual, markOffset) != 0;
    }
}
