package dev.weft.internal.jdk;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Tells from a thread's stack whether it is in a wait of the JDK's that an interrupt would end. */
public final class JdkWaits {
    /**
     * The methods of java.util.concurrent that swallow an interrupt, and set the flag again for whatever comes next. A
     * pool's close also drops its queued jobs then.
     */
    private static final Set<String> DEAF = Set.of(
            "lock",
            "readLock",
            "writeLock",
            "reacquire",
            "join",
            "quietlyJoin",
            "invoke",
            "awaitAdvance",
            "arriveAndAwaitAdvance",
            "awaitSpace",
            "close");

    /** Selectors and channels that an interrupt wakes from a system call. A platform thread's Socket is not among them. */
    private static final Set<String> NATIVE_WAITERS = Set.of(
            "sun.nio.ch.SocketChannelImpl",
            "sun.nio.ch.ServerSocketChannelImpl",
            "sun.nio.ch.DatagramChannelImpl",
            "sun.nio.ch.SourceChannelImpl",
            "sun.nio.ch.SinkChannelImpl",
            "sun.nio.ch.SelectorImpl");

    private static final String FILE_CHANNEL = "sun.nio.ch.FileChannelImpl";
    private static final int SITE_FRAMES = 32;

    private JdkWaits() {}

    /** Returns whether a thread with this stack, innermost frame first, is in such a wait. */
    public static boolean isInterruptible(StackTraceElement[] stack) {
        if (stack.length == 0) return false;
        boolean waits = isParkOrSleep(stack[0]);
        boolean inJdk = true;
        for (int i = 0; i < stack.length; i++) {
            String type = stack[i].getClassName();
            String method = stack[i].getMethodName();
            // Libraries follow the JDK's name for a wait that swallows interrupts.
            if (method.endsWith("Uninterruptibly")) return false;
            if (!inJdk) continue;
            inJdk = isJdk(stack[i]);
            if (!inJdk) {
                if (i > 0 && isWeftsOwnPark(stack[i - 1], type)) return false;
            } else if (type.startsWith("java.util.concurrent.") && DEAF.contains(method)) {
                return false;
            } else if (type.equals(FILE_CHANNEL)) {
                return waits || (method.equals("lock") && stack[0].isNativeMethod());
            } else if (NATIVE_WAITERS.contains(type)) {
                waits |= stack[0].isNativeMethod();
            }
        }
        return waits;
    }

    private static boolean isParkOrSleep(StackTraceElement top) {
        String method = top.getMethodName();
        return switch (top.getClassName()) {
            case "jdk.internal.misc.Unsafe", "java.lang.VirtualThread" -> method.startsWith("park");
            case "java.lang.Thread" -> method.startsWith("sleep");
            case "java.lang.Object" -> method.startsWith("wait");
            default -> top.isNativeMethod() && method.startsWith("waitFor"); // a Process, on Windows
        };
    }

    private static boolean isWeftsOwnPark(StackTraceElement called, String caller) {
        return called.getClassName().equals(LockSupport.class.getName()) && caller.startsWith("dev.weft.internal.");
    }

    /** Returns whether a thread with this stack is in {@code Thread.sleep}. */
    public static boolean isSleep(StackTraceElement[] stack) {
        return jdkFrames(stack)
                .anyMatch(frame -> frame.getClassName().equals(Thread.class.getName())
                        && frame.getMethodName().equals("sleep"));
    }

    /** Returns whether a thread with this stack waits for a socket, a pipe or a selector. */
    public static boolean isForSocket(StackTraceElement[] stack) {
        return jdkFrames(stack).anyMatch(frame -> frame.getClassName().startsWith("sun.nio.ch."));
    }

    /** Returns whether a thread with this stack waits in an executor's {@code close}. */
    public static boolean isForPoolToClose(StackTraceElement[] stack) {
        return jdkFrames(stack).anyMatch(frame -> frame.getMethodName().equals("close"));
    }

    /** Returns whether a thread with this stack is a pool's worker that waits for a job. */
    public static boolean isForJob(StackTraceElement[] stack) {
        return jdkFrames(stack).anyMatch(frame -> frame.getMethodName().equals("getTask"));
    }

    private static Stream<StackTraceElement> jdkFrames(StackTraceElement[] stack) {
        return Arrays.stream(stack).takeWhile(JdkWaits::isJdk);
    }

    /** Returns whether an exception comes from the place in the program at which a wait's stack was taken. */
    public static boolean isThrownBy(List<StackTraceElement> wait, Throwable thrown) {
        return siteOf(wait).equals(siteOf(Arrays.asList(thrown.getStackTrace())));
    }

    private static List<String> siteOf(List<StackTraceElement> stack) {
        return stack.stream()
                // Only the stack of another thread shows the frames of hidden classes, whose names have a slash.
                .filter(frame -> !isJdk(frame) && frame.getClassName().indexOf('/') < 0)
                .limit(SITE_FRAMES)
                .map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":" + frame.getLineNumber())
                .toList();
    }

    /** Returns whether a FileChannel threw this. Its reads and writes are work and not waits. */
    public static boolean isFromFileChannel(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(FILE_CHANNEL));
    }

    /** Returns whether a SocketException says that an interrupt closed the socket. Only its message does. */
    public static boolean saysClosedByInterrupt(Throwable socketFailure) {
        return "Closed by interrupt".equals(socketFailure.getMessage());
    }

    /** Returns whether a SocketException says that this program closed the socket. */
    public static boolean saysClosedHere(Throwable socketFailure) {
        return "Socket closed".equals(socketFailure.getMessage());
    }

    private static boolean isJdk(StackTraceElement frame) {
        String module = frame.getModuleName();
        return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
    }
}
