package dev.weft.test.internal.races;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One probed instruction. Rewritten code knows it by its number. */
public final class Site {
    // Any thread may fill the two caches. They hold immutable values, so a lost write only costs a second look-up.

    /** What the instruction does. */
    public enum Kind {
        READ,
        WRITE,
        /** Calls the method that the receiver's class has. */
        VIRTUAL_CALL,
        /** Calls the very method that it names, as a static call and a call through {@code super} do. */
        EXACT_CALL,
        LOCK
    }

    /** A rewritten class. */
    public record Source(
            WeakReference<ClassLoader> loader,
            String className,
            @Nullable String file) {}

    /** The field or method that an instruction names. The owner is a binary name. */
    public record Member(String owner, String name, String descriptor) {}

    private static volatile Site[] all = new Site[1024];
    private static int count; // under the class's monitor

    final Kind kind;
    final Member member;

    /** Stands for the site in any JVM, whatever the order in which classes load and however often they are rewritten. */
    final int code;

    private final Source source;
    private final String method;
    private final int line;

    @Nullable
    Variable variable;

    @Nullable
    Callee lastCallee;

    /** Takes the site's position among those of its method. */
    public Site(Source source, String method, int line, int position, Kind kind, Member member) {
        this.source = source;
        this.method = method;
        this.line = line;
        this.kind = kind;
        this.member = member;
        this.code = (((source.className().hashCode() * 31 + method.hashCode()) * 1021 + line) * 1021 + position)
                * 0x9E3779B9;
    }

    /** Returns the number by which {@link #of} finds the site from now on. */
    public static synchronized int register(Site site) {
        Site[] sites = count < all.length ? all : Arrays.copyOf(all, 2 * count);
        sites[count] = site;
        all = sites;
        return count++;
    }

    /** Returns a registered site. */
    public static Site of(int number) {
        return all[number];
    }

    /** Returns the class that the instruction names, without initializing it. */
    Class<?> owner() throws ClassNotFoundException {
        return Class.forName(member.owner(), false, source.loader().get());
    }

    boolean isInMethodOf(Site other) {
        return source.className().equals(other.source.className()) && method.equals(other.method);
    }

    StackTraceElement frame() {
        return new StackTraceElement(source.className(), method, source.file(), line);
    }

    /** Returns a class's name without its package or, unless it is anonymous, the classes around it. */
    static String label(Class<?> type) {
        String name = type.getTypeName().replaceFirst("\\$\\$Lambda.*", "");
        return name.substring(name.lastIndexOf('.') + 1).replaceFirst(".*\\$\\d*(?=[^\\d\\[])", "");
    }
}
