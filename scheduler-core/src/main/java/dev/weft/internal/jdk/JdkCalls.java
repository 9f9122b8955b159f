package dev.weft.internal.jdk;

import java.util.List;

/** Tells from the names of the JDK's classes what kind of call a thread is in. */
public final class JdkCalls {
    private static final List<String> FILE_CLASSES = List.of(
            "java.io.FileInputStream",
            "java.io.FileOutputStream",
            "java.io.FileDescriptor",
            "java.io.RandomAccessFile",
            "java.io.UnixFileSystem",
            "java.io.WinNTFileSystem",
            "java.nio.file.Files",
            "sun.nio.ch.FileChannelImpl",
            "sun.nio.fs.");

    private JdkCalls() {}

    /** Returns whether a class does file or pipe I/O, during which a virtual thread keeps its carrier. */
    public static boolean doesFileIo(String className) {
        return FILE_CLASSES.stream().anyMatch(className::startsWith);
    }

    /** Returns whether a class looks up host names, during which a virtual thread keeps its carrier. */
    public static boolean looksUpHosts(String className) {
        return className.startsWith("java.net.Inet") && className.endsWith("AddressImpl");
    }

    /** Returns whether a stack ends in a socket's system call, in which a platform thread still counts as runnable. */
    public static boolean isSocketCall(List<StackTraceElement> stack) {
        if (stack.isEmpty() || !stack.getFirst().isNativeMethod()) return false;
        String type = stack.getFirst().getClassName();
        return type.startsWith("sun.nio.ch.") && !type.contains("File");
    }

    /** In whoever starts a thread: returns whether it is one of the JVM's services, which run none of the program's code. */
    public static boolean isStartOfService(Thread thread) {
        if (!thread.isVirtual()) return thread.getClass().getName().equals("jdk.internal.misc.InnocuousThread");
        return thread.getName().contains("Poller")
                && StackWalker.getInstance()
                        .walk(frames ->
                                frames.anyMatch(frame -> frame.getClassName().startsWith("sun.nio.ch.Poller")));
    }
}
