package dev.weft.internal.jdk;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Who is initializing a class now, and who waits for one. Reading that stops the JVM briefly, so it is for reports. */
public final class ClassInitializers {
    /** A thread that is running the initializers of these classes, innermost first. */
    public record Initializer(Thread thread, List<String> classes) {}

    private final List<Initializer> initializers = new ArrayList<>();
    private @Nullable Map<Long, String> awaitedByThreadId;

    /** Reads the stacks of all threads that can be in an initializer. */
    public ClassInitializers() {
        Thread.getAllStackTraces().forEach(this::note);
        // A virtual thread cannot unmount in an initializer.
        AllThreads.virtual().filter(VirtualThreads::isMounted).forEach(thread -> note(thread, thread.getStackTrace()));
    }

    private void note(Thread thread, StackTraceElement[] stack) {
        List<String> classes = classesIn(stack);
        if (!classes.isEmpty()) initializers.add(new Initializer(thread, classes));
    }

    /** Returns the classes whose initializers are on a stack, innermost first. */
    public static List<String> classesIn(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(frame -> frame.getMethodName().equals("<clinit>"))
                .map(StackTraceElement::getClassName)
                .toList();
    }

    /**
     * Returns the initializers of which a thread waits for one, or none if it waits for no class. The JVM does not
     * always say which class that is, and then they are all the other threads' initializers.
     */
    public List<Initializer> awaitedBy(Thread waiter) {
        List<Initializer> others =
                initializers.stream().filter(other -> other.thread() != waiter).toList();
        if (others.isEmpty()) return others;
        // One that is BLOCKED for a class waits for it to be linked, and not for an initializer.
        Thread.State state = waiter.getState();
        if (state == Thread.State.WAITING && waiter.isVirtual() && ClassWaits.isUnmountedForClass(waiter))
            return others;
        if (state != Thread.State.RUNNABLE) return List.of();
        if (awaitedByThreadId == null) awaitedByThreadId = readThreadDump();
        String awaited = awaitedByThreadId.get(waiter.threadId());
        if (awaited == null) return List.of();
        for (Initializer other : others) {
            if (other.classes().contains(awaited)) return List.of(new Initializer(other.thread(), List.of(awaited)));
        }
        return others; // its initializer is still in that of a superclass
    }

    private static Map<Long, String> readThreadDump() {
        try {
            return ThreadDump.classWaits();
        } catch (LinkageError _) {
            return Map.of(); // this JVM has no java.management
        }
    }

    /** A thread that waits for a class on its own stack calls itself runnable. Only this dump tells otherwise. */
    private static final class ThreadDump {
        private static final Pattern CLASS_WAIT = Pattern.compile(
                "^(?:\".*\" #(\\d+) .*\\R.*Thread.State.*| +Mounted virtual thread #(\\d+))\\R\\tat .*\\R"
                        + "\\t- waiting on the Class initialization monitor for (\\S+)",
                Pattern.MULTILINE);

        static Map<Long, String> classWaits() {
            Map<Long, String> waits = new HashMap<>();
            for (Matcher wait = CLASS_WAIT.matcher(text()); wait.find(); ) {
                waits.put(Long.valueOf(wait.group(wait.group(1) != null ? 1 : 2)), wait.group(3));
            }
            return waits;
        }

        private static String text() {
            try {
                return (String) ManagementFactory.getPlatformMBeanServer()
                        .invoke(
                                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                                "threadPrint",
                                new Object[] {new String[0]},
                                new String[] {String[].class.getName()});
            } catch (JMException _) {
                return ""; // this JVM has no jdk.management
            }
        }
    }
}
