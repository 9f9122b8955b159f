package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Links a platform thread that never really starts to the virtual thread that runs in its place. The test kit's agent
 * patches {@link Thread} to follow the link in {@code join}, {@code interrupt} and the like.
 */
public final class StandIns {
    // A loaded class can get no new field. The link takes the place of the thread's scoped values, which only the
    // thread itself would read, and which are never a thread.

    private static final VarHandle LINK;
    private static final VarHandle INHERITED;
    private static final VarHandle CONTAINER;
    private static final MethodHandle REMOVE;

    static {
        try {
            var lookup = JdkPackages.lookupIn(Thread.class.getName());
            LINK = lookup.findVarHandle(Thread.class, "scopedValueBindings", Object.class);
            INHERITED = lookup.unreflectVarHandle(Thread.class.getDeclaredField("inheritableThreadLocals"));
            CONTAINER = lookup.unreflectVarHandle(Thread.class.getDeclaredField("container"));
            var inContainer = JdkPackages.lookupIn("jdk.internal.vm.ThreadContainer");
            REMOVE = inContainer
                    .findVirtual(inContainer.lookupClass(), "remove", methodType(void.class, Thread.class))
                    .asType(methodType(void.class, Object.class, Thread.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("java.lang.Thread has changed", e);
        }
    }

    private StandIns() {}

    /** Returns a thread's stand-in, or null if it has none. */
    public static @Nullable Thread of(Thread thread) {
        return (Object) LINK.get(thread) instanceof Thread standIn ? standIn : null;
    }

    /** Links the two, and passes on what the platform thread has inherited or been given. */
    public static void link(Thread platform, Thread standIn) {
        standIn.setContextClassLoader(platform.getContextClassLoader());
        if (platform.isInterrupted()) standIn.interrupt();
        INHERITED.set(standIn, (Object) INHERITED.get(platform));
        LINK.set(standIn, (Object) LINK.get(platform));
        LINK.setVolatile(platform, (Object) standIn);
    }

    /** Tells the executor or scope that started a platform thread of its end, as the thread's exit would. */
    public static void exit(Thread platform) {
        Object container = (Object) CONTAINER.get(platform);
        try {
            if (container != null) REMOVE.invokeExact(container, platform);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }
}
