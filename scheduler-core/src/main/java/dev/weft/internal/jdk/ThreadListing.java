package dev.weft.internal.jdk;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.invoke.MethodType.methodType;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts virtual threads whose owner already keeps a list of them, and shows that list to thread dumps and to the
 * {@link JvmCensus}. The JDK would put each thread in a JVM-wide hash set, which adds a fifth to a short task.
 */
public final class ThreadListing {
    // One thread calls start and close. Any thread may ask the container for its threads.
    // Invariant: a started thread is listed once, by the JDK's root container or by this one.

    /** Setting up takes milliseconds, so this many threads are left to the JDK first. */
    public static final int LEFT_TO_JDK = 1_000;

    /** Whoever keeps the list. */
    public interface Owner {
        /** Returns what dumps call the list. */
        String listName();

        /** From any thread: returns at least each live thread that was started here. */
        Stream<Thread> listedThreads();
    }

    private final Owner owner;
    private int started;
    private volatile @Nullable Object container;
    private @Nullable Object registration;

    public ThreadListing(Owner owner) {
        this.owner = owner;
    }

    /** Like {@link Thread#start}. */
    public void start(Thread virtual) {
        try {
            if (started <= LEFT_TO_JDK && started++ == LEFT_TO_JDK) open();
            if (container instanceof Object own) Internals.START.invokeExact(virtual, own);
            else virtual.start();
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private void open() throws Throwable {
        try {
            Supplier<Stream<Thread>> listed = () -> owner.listedThreads().filter(this::lists);
            var fresh = (Object) Internals.CREATE.invokeExact(owner.listName(), listed);
            registration = (Object) Internals.REGISTER.invokeExact(fresh);
            container = fresh;
        } catch (LinkageError | OutOfMemoryError _) {
            // This JDK is different, or the heap is full. Only speed is lost if the JDK goes on keeping the list.
        }
    }

    private boolean lists(Thread thread) {
        try {
            return thread.isAlive() && (Object) Internals.CONTAINER_OF.invokeExact(thread) == container;
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Once all its threads have ended: leaves the dumps now, and not only after a collection. */
    public void close() {
        try {
            if (registration instanceof Object key) Internals.DEREGISTER.invokeExact(key);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static final class Internals {
        static final MethodHandle CREATE;
        static final MethodHandle START;
        static final MethodHandle CONTAINER_OF;
        static final MethodHandle REGISTER;
        static final MethodHandle DEREGISTER;

        static {
            try {
                var inRegistry = JdkPackages.lookupIn("jdk.internal.vm.ThreadContainers");
                var inThread = JdkPackages.lookupIn("java.lang.Thread");
                Class<?> registry = inRegistry.lookupClass();
                Class<?> container = Class.forName("jdk.internal.vm.ThreadContainer");
                var inSubclass = MethodHandles.lookup().defineHiddenClass(subclassOf(container), true);
                CREATE = inSubclass
                        .findConstructor(inSubclass.lookupClass(), methodType(void.class, String.class, Supplier.class))
                        .asType(methodType(Object.class, String.class, Supplier.class));
                START = inThread.findVirtual(Thread.class, "start", methodType(void.class, container))
                        .asType(methodType(void.class, Thread.class, Object.class));
                CONTAINER_OF = inThread.findVirtual(Thread.class, "threadContainer", methodType(container))
                        .asType(methodType(Object.class, Thread.class));
                REGISTER = inRegistry
                        .findStatic(registry, "registerContainer", methodType(Object.class, container))
                        .asType(methodType(Object.class, Object.class));
                DEREGISTER =
                        inRegistry.findStatic(registry, "deregisterContainer", methodType(void.class, Object.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("jdk.internal.vm.ThreadContainer has changed", e);
            }
        }

        /**
         * Returns a shared container whose {@code name()} returns one field and whose {@code threads()} calls the other.
         * It is generated because {@code javac --release} hides the superclass.
         */
        private static byte[] subclassOf(Class<?> container) {
            var self = ClassDesc.of(ThreadListing.class.getPackageName(), "Tasks");
            var parent = ClassDesc.of(container.getName());
            var supplier = ClassDesc.of(Supplier.class.getName());
            var stream = ClassDesc.of(Stream.class.getName());
            return ClassFile.of().build(self, type -> {
                type.withSuperclass(parent);
                type.withField("name", CD_String, ClassFile.ACC_FINAL);
                type.withField("threads", supplier, ClassFile.ACC_FINAL);
                type.withMethodBody(INIT_NAME, MethodTypeDesc.of(CD_void, CD_String, supplier), 0, code -> {
                    code.aload(0).iconst_1().invokespecial(parent, INIT_NAME, MethodTypeDesc.of(CD_void, CD_boolean));
                    code.aload(0).aload(1).putfield(self, "name", CD_String);
                    code.aload(0).aload(2).putfield(self, "threads", supplier);
                    code.return_();
                });
                type.withMethodBody("name", MethodTypeDesc.of(CD_String), ClassFile.ACC_PUBLIC, code -> {
                    code.aload(0).getfield(self, "name", CD_String).areturn();
                });
                type.withMethodBody("threads", MethodTypeDesc.of(stream), ClassFile.ACC_PUBLIC, code -> {
                    code.aload(0).getfield(self, "threads", supplier);
                    code.invokeinterface(supplier, "get", MethodTypeDesc.of(CD_Object));
                    code.checkcast(stream).areturn();
                });
            });
        }
    }
}
