package dev.weft.internal.jdk;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * The threads and shutdown hooks of the JDK and of tools that never call the program. A wrong entry here can kill a
 * correct program, while a missing one only turns a verdict into a suspicion. Needs the {@link JvmCensus}.
 */
public final class Bystanders {
    private static final Pattern JDK_NAMES = Pattern.compile(String.join(
            "|",
            "Reference Handler|Finalizer|Common-Cleaner|Signal Dispatcher|Notification Thread|Attach Listener",
            "DestroyJavaVM|VirtualThread-(unblocker|unparker)|Keep-Alive-Timer|Logging-Cleaner",
            "Master-?Poller|SubPoller-\\d+|(Read|Write)-Poller",
            "JFR (Recorder Thread|Periodic Tasks|Recording Scheduler|Shutdown Hook)",
            // The processes that these wait for are listed by themselves.
            "process reaper( \\(pid \\d+\\))?"));

    /** On later JDKs the first direct buffer starts this, on a thread with no telling name. It only frees memory. */
    private static final String BUFFER_CLEANER = "java.nio.BufferCleaner$CleaningRunnable";

    /** For the threads of a tool's pools, whose code is the JDK's. */
    private static final Pattern TOOL_NAMES = Pattern.compile(String.join(
            "|",
            "surefire-(forkedjvm-.+|process-checker)",
            "junit-jupiter-timeout-watcher",
            // A Gradle worker's connection to its daemon.
            "\\S*/\\S+:\\d+ to \\S*/\\S+:\\d+ workers( Thread \\d+)?"));

    /** JUnit's and Gradle's packages do not belong here, since threads of theirs also run tests and plugins. */
    private static final List<String> TOOL_PACKAGES = List.of(
            "org.apache.maven.surefire.booter.",
            "org.jacoco.agent.",
            "com.intellij.rt.",
            "org.eclipse.jdt.internal.junit.runner.");

    private Bystanders() {}

    /** Returns whether a thread, or a hook that has yet to start, is one of them. */
    public static boolean includes(Thread thread) {
        String name = thread.getName();
        Class<?> code = JvmCensus.codeOf(thread);
        return (JDK_NAMES.matcher(name).matches() && isJdks(code.getName()))
                || code.getName().equals(BUFFER_CLEANER)
                || TOOL_NAMES.matcher(name).matches()
                || TOOL_PACKAGES.stream().anyMatch(code.getName()::startsWith)
                || isCarriersPoller(thread)
                || isJUnitTimingATest(thread);
    }

    /** With {@code -Djdk.pollerMode=3} each carrier has a virtual thread that is named after it. */
    private static boolean isCarriersPoller(Thread thread) {
        if (!thread.isVirtual() || !thread.getName().endsWith("-Read-Poller")) return false;
        StackTraceElement[] stack = thread.getStackTrace();
        return stack.length > 0 && Arrays.stream(stack).allMatch(frame -> isJdks(frame.getClassName()));
    }

    private static boolean isJdks(String className) {
        return className.startsWith("java.") || className.startsWith("jdk.") || className.startsWith("sun.");
    }

    /** JUnit runs a test that has a timeout on another thread, and does nothing until the test ends or times out. */
    private static boolean isJUnitTimingATest(Thread thread) {
        if (!(LockSupport.getBlocker(thread) instanceof FutureTask<?> test)) return false;
        for (StackTraceElement frame : thread.getStackTrace()) {
            String type = frame.getClassName();
            if (!isJdks(type)) return type.startsWith("org.junit.") && type.contains("Timeout") && !test.isDone();
        }
        return false;
    }
}
