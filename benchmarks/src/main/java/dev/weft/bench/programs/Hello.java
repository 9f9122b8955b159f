package dev.weft.bench.programs;

import dev.weft.Weft;

/** The one-line programs that are timed as whole processes. Each must run without any other class of this module. */
public final class Hello {
    public static final String GREETING = "hello";

    private Hello() {}

    /** On the backend that {@code -Dweft.backend} names. */
    public static final class OnWeft {
        private OnWeft() {}

        public static void main(String[] args) {
            Weft.run(() -> System.out.println(GREETING));
        }
    }

    /** With no library. */
    public static final class OnVirtualThread {
        private OnVirtualThread() {}

        public static void main(String[] args) throws InterruptedException {
            Thread.startVirtualThread(() -> System.out.println(GREETING)).join();
        }
    }
}
