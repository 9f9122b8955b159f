package dev.weft.internal.report;

import dev.weft.Weft;
import java.net.URL;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tells the user's frames from those of the JDK, of Weft, and of the primitive that is being called. */
public final class UserFrames {
    // A package's name is not enough, since tests live in the packages that they test. A class is Weft's if its package
    // is one of Weft's and its class file lies beside that package's package-info.
    private static final String ROOT = Weft.class.getPackageName();
    private static final String SEAM = ROOT + ".spi.";
    private static final Set<String> PACKAGES =
            Set.of("", ".spi", ".diagnostics", ".internal", ".chan", ".sync", ".scope", ".futex", ".net", ".test");
    private static final Map<String, Boolean> SHIPPED = new ConcurrentHashMap<>();

    private UserFrames() {}

    /** Returns the user's frame that led to this call, or null. It costs some microseconds. */
    public static @Nullable StackTraceElement ofCaller() {
        return find(new Throwable().getStackTrace());
    }

    /** Returns the innermost frame of the user's own code, or null if there is none. */
    public static @Nullable StackTraceElement find(StackTraceElement[] stack) {
        List<StackTraceElement> frames = Arrays.asList(stack);
        int index = indexIn(frames, List.of());
        return index < 0 ? null : frames.get(index);
    }

    /**
     * Returns the position of the innermost frame of the user's own code, or -1.
     *
     * @param primitives classes known to implement what is being waited on, besides the one that called the seam
     */
    public static int indexIn(List<StackTraceElement> stack, Collection<String> primitives) {
        int first = 0;
        while (first < stack.size() && isLibrary(stack.get(first))) first++;
        if (first == stack.size()) return -1;
        boolean calledSeam = first > 0 && stack.get(first - 1).getClassName().startsWith(SEAM);
        String seamCaller = calledSeam ? stack.get(first).getClassName() : null;
        for (int i = first; i < stack.size(); i++) {
            String type = stack.get(i).getClassName();
            boolean inPrimitive = type.equals(seamCaller) || primitives.contains(type);
            if (!inPrimitive && !isLibrary(stack.get(i))) return i;
        }
        return first;
    }

    /** Returns {@code Bank.transfer(Bank.java:42)}, or just {@code Bank.java:42} for a lambda. */
    public static String format(StackTraceElement frame) {
        String file = frame.getFileName();
        if (file == null) return method(frame);
        String place = frame.getLineNumber() > 0 ? file + ":" + frame.getLineNumber() : file;
        return frame.getMethodName().startsWith("lambda$") ? place : method(frame) + "(" + place + ")";
    }

    /** Returns {@code Bank.transfer}. */
    public static String method(StackTraceElement frame) {
        String type = frame.getClassName();
        return type.substring(type.lastIndexOf('.') + 1) + "." + frame.getMethodName();
    }

    /** Returns whether the frame is the JDK's or Weft's. */
    public static boolean isLibrary(StackTraceElement frame) {
        return isJdk(frame) || isWeft(frame.getClassName());
    }

    /** Returns the JDK method that the innermost other frame called, or null if the stack ends outside the JDK. */
    public static @Nullable StackTraceElement jdkCall(List<StackTraceElement> stack) {
        int depth = 0;
        while (depth < stack.size() && isJdk(stack.get(depth))) depth++;
        boolean calledByUser = depth > 0 && depth < stack.size() && !isLibrary(stack.get(depth));
        return calledByUser ? stack.get(depth - 1) : null;
    }

    /** Returns whether the frame is the JDK's. */
    public static boolean isJdk(StackTraceElement frame) {
        String module = frame.getModuleName();
        return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
    }

    private static boolean isWeft(String type) {
        if (!type.startsWith(ROOT + ".")) return false;
        Boolean known = SHIPPED.get(type);
        if (known != null) return known;
        boolean shipped = isShipped(type);
        // The names of hidden classes never repeat.
        if (type.indexOf('/') < 0) SHIPPED.put(type, shipped);
        return shipped;
    }

    private static boolean isShipped(String type) {
        String packageName = type.substring(0, type.lastIndexOf('.'));
        int subpackage = packageName.indexOf('.', ROOT.length() + 1);
        String branch = packageName.substring(ROOT.length(), subpackage < 0 ? packageName.length() : subpackage);
        if (!PACKAGES.contains(branch)) return false;
        int nested = type.indexOf('$');
        String home = folderOf(packageName + ".package-info");
        return home == null || home.equals(folderOf(nested < 0 ? type : type.substring(0, nested)));
    }

    private static @Nullable String folderOf(String type) {
        String file = type.replace('.', '/') + ".class";
        ClassLoader loader = UserFrames.class.getClassLoader();
        URL url = loader == null ? null : loader.getResource(file);
        return url == null ? null : url.toString().replaceFirst("[^/]*$", "");
    }
}
