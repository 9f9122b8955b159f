package dev.weft.internal.jdk;

import org.jspecify.annotations.Nullable;

/** Whether one of the JDK's internal facilities can be used here, and if not, what to tell the user. */
record JdkAccess(
        String backend,
        String option,
        String packageName,
        boolean granted,
        @Nullable Throwable mismatch) {
    private static final String THREADS_MODE = "-Dweft.backend=threads";

    boolean usable() {
        return granted && mismatch == null;
    }

    void require() {
        if (!granted) {
            Module weft = JdkAccess.class.getModule();
            throw new IllegalStateException("Weft's " + backend + " backend needs a JVM flag. Start java with\n    "
                    + option + " java.base/" + packageName + "=" + (weft.isNamed() ? weft.getName() : "ALL-UNNAMED")
                    + "\nor run tasks on OS threads, which needs no flag, with " + THREADS_MODE);
        }
        if (mismatch != null) {
            throw new IllegalStateException(
                    "Weft's " + backend + " backend does not know the internals of this JDK, " + Runtime.version()
                            + ". Use JDK 25, or run tasks on OS threads with " + THREADS_MODE,
                    mismatch);
        }
    }

    /** Passes on what a method handle threw. The methods behind ours declare no checked exception. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) throw error;
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }
}
