package dev.weft.test.internal.races;

import dev.weft.spi.Operation;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a call means to the search.
 *
 * @param start the class at which the look-up began
 * @param home the class that declares the method
 */
record Callee(Class<?> start, Class<?> home, Kind kind, boolean writes, Operation operation) {
    enum Kind {
        /** Nothing: its code has probes of its own, or shares no state. */
        NONE,
        /** A method that takes its receiver's monitor. A switch has to come before that, and so before the call. */
        SYNCHRONIZED,
        /** A method of a JDK class that synchronizes. */
        CONCURRENT,
        /** A method of a JDK class that does not: see {@link PlainObjects}. */
        PLAIN,
        /** A method of an iterator or another view, whose collection is not known. */
        VIEW,
        /** A method that was not rewritten, and that may do anything. */
        UNSEEN,
        /** A hint that the caller is waiting for another task. */
        SPIN
    }

    private static final Pattern CONCURRENT_READS =
            Pattern.compile("get(?!And).*|is.*|contains.*|size|peek.*|sum|.*Value");
    private static final Set<String> GETTERS_OF_PARTS = Set.of("readLock", "writeLock", "newCondition");

    /** Not start, which is a switch point already, as any spawn is. */
    private static final Set<String> THREAD_STEPS =
            Set.of("join", "interrupt", "interrupted", "isInterrupted", "isAlive", "getState");

    private static final ClassValue<Map<String, Method>> DECLARED = new ClassValue<>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
            var methods = new HashMap<String, Method>();
            for (Method method : type.getDeclaredMethods()) {
                MethodType signature = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
                methods.put(method.getName() + signature.descriptorString(), method);
            }
            return methods;
        }
    };

    private static final ClassValue<Map<Site.Member, Callee>> KNOWN = new ClassValue<>() {
        @Override
        protected Map<Site.Member, Callee> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    static Callee of(Class<?> start, Site.Member member, Predicate<Class<?>> isUnseen) {
        Map<Site.Member, Callee> known = KNOWN.get(start);
        Callee callee = known.get(member);
        if (callee == null) {
            callee = lookUp(start, member, isUnseen);
            known.put(member, callee);
        }
        return callee;
    }

    private static Callee lookUp(Class<?> start, Site.Member member, Predicate<Class<?>> isUnseen) {
        Method method = methodOf(start, member);
        Class<?> home = method == null ? start : method.getDeclaringClass();
        String name = member.name();
        Kind kind;
        if (home == Object.class || Throwable.class.isAssignableFrom(home)) kind = Kind.NONE;
        else if (method != null && Modifier.isSynchronized(method.getModifiers())) kind = Kind.SYNCHRONIZED;
        else if (isJdk(home)) kind = kindInJdk(start, home, name);
        else kind = isUnseen.test(home) ? Kind.UNSEEN : Kind.NONE;
        if (name.equals("<init>") && kind != Kind.UNSEEN) kind = Kind.NONE;
        boolean writes = kind == Kind.PLAIN
                ? PlainObjects.writes(start, name)
                : !CONCURRENT_READS.matcher(name).matches();
        return new Callee(start, home, kind, writes, Operation.immediate("call " + labelOf(start) + "." + name));
    }

    /** Returns null for a constructor, a default method and a method that takes any signature. */
    private static @Nullable Method methodOf(Class<?> start, Site.Member member) {
        try {
            for (Class<?> type = start; type != null; type = type.getSuperclass()) {
                if (DECLARED.get(type).get(member.name() + member.descriptor()) instanceof Method method) return method;
            }
        } catch (LinkageError _) {
            // Another of its methods names a class that is absent, as libraries with optional parts do.
        }
        return null;
    }

    private static Kind kindInJdk(Class<?> start, Class<?> home, String name) {
        if (home == Thread.class && name.equals("onSpinWait")) return Kind.SPIN;
        if (Thread.class.isAssignableFrom(home)) return THREAD_STEPS.contains(name) ? Kind.CONCURRENT : Kind.NONE;
        if (home.isEnum() || start == ThreadLocalRandom.class || GETTERS_OF_PARTS.contains(name)) return Kind.NONE;
        if (synchronizes(start) || synchronizes(home)) return Kind.CONCURRENT;
        // What a subclass inherits from an abstract class runs through methods that it may have made safe.
        boolean staysInJdk = isJdk(start) || !Modifier.isAbstract(home.getModifiers());
        if (staysInJdk && PlainObjects.includes(isJdk(start) ? start : home)) return Kind.PLAIN;
        return start.getPackageName().equals("java.util") && start.isMemberClass() && !PlainObjects.isImmutable(start)
                ? Kind.VIEW
                : Kind.NONE;
    }

    private static boolean synchronizes(Class<?> type) {
        return type.getPackageName().startsWith("java.util.concurrent")
                || type.getName().startsWith("java.util.Collections$Synchronized")
                || type.getName().equals("java.util.Collections$SetFromMap")
                || VarHandle.class.isAssignableFrom(type);
    }

    private static String labelOf(Class<?> type) {
        return VarHandle.class.isAssignableFrom(type) ? "VarHandle" : Site.label(type);
    }

    static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }
}
