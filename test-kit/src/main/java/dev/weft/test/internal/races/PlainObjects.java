package dev.weft.test.internal.races;

import dev.weft.internal.sim.CallingTask;
import java.security.MessageDigest;
import java.text.DateFormat;
import java.text.DecimalFormat;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The JDK's classes that say they are not thread-safe. Their code has no probes, so each call counts as one access. */
final class PlainObjects {
    private record Family(Pattern writers, List<Class<?>> classes) {
        Family(String firstWords, Class<?>... classes) {
            this(Pattern.compile("(" + firstWords + ")([A-Z].*)?"), List.of(classes));
        }
    }

    private static final List<Family> FAMILIES = List.of(
            new Family(
                    "add|put|remove|clear|set|merge|compute|replace|retain|sort|offer|poll|push|pop|ensure|trim",
                    ArrayList.class,
                    LinkedList.class,
                    ArrayDeque.class,
                    PriorityQueue.class,
                    HashMap.class,
                    TreeMap.class,
                    EnumMap.class,
                    IdentityHashMap.class,
                    WeakHashMap.class,
                    HashSet.class,
                    TreeSet.class,
                    EnumSet.class),
            new Family("set|clear|flip|and|or|xor", BitSet.class),
            new Family("append|insert|delete|replace|reverse|repeat|set|ensure|trim", StringBuilder.class),
            new Family("add|merge|set", StringJoiner.class),
            new Family("set|add|roll|clear", Calendar.class, Date.class),
            new Family("format|parse|apply|set", DateFormat.class, DecimalFormat.class),
            new Family("update|digest|reset", MessageDigest.class),
            new Family("find|matches|looking|reset|replace|append|use", Matcher.class),
            new Family("next|split", SplittableRandom.class));

    /** What a call does to a collection as it stands. */
    private enum Effect {
        READS_SHAPE,
        READS_ENTRY,
        READS_ALL,
        WRITES_ENTRY,
        RESHAPES
    }

    private PlainObjects() {}

    private static @Nullable Family familyOf(Class<?> type) {
        for (Family family : FAMILIES) {
            if (family.classes().stream().anyMatch(plain -> plain.isAssignableFrom(type))) return family;
        }
        return null;
    }

    static boolean includes(Class<?> type) {
        return familyOf(type) != null;
    }

    static boolean isImmutable(Class<?> type) {
        return type.getName().startsWith("java.util.ImmutableCollections")
                || type.getName().startsWith("java.util.Collections$Empty");
    }

    static boolean writes(Class<?> type, String method) {
        return familyOf(type) instanceof Family family
                && family.writers().matcher(method).matches();
    }

    /** Returns whether a method that usually reads writes to this object. */
    static boolean writesAnyway(Object target, String method) {
        return (method.equals("get") || method.equals("getOrDefault")) && keepsOrderOfUse(target);
    }

    private static boolean keepsOrderOfUse(Object target) {
        return target instanceof LinkedHashMap<?, ?> map && CallingTask.reordersByReading(map);
    }

    /**
     * Returns whether two calls, one of which may write, get in each other's way. The JDK lets threads replace the
     * values of different entries. This runs the keys' own {@code equals}, {@code hashCode} and {@code compareTo}.
     */
    static boolean clash(Touch one, Touch other) {
        // A subclass's methods could wait for a lock.
        if (!Callee.isJdk(one.target().getClass()) || keepsOrderOfUse(one.target())) return true;
        try {
            Effect first = effectOf(one);
            Effect second = effectOf(other);
            if (first == Effect.RESHAPES || second == Effect.RESHAPES) return true;
            if (first != Effect.WRITES_ENTRY && second != Effect.WRITES_ENTRY) return false;
            if (first == Effect.READS_SHAPE || second == Effect.READS_SHAPE) return false;
            return first == Effect.READS_ALL || second == Effect.READS_ALL || Objects.equals(one.key(), other.key());
        } catch (RuntimeException _) {
            return false; // the call itself is about to refuse its key
        }
    }

    private static Effect effectOf(Touch call) {
        Effect otherwise = call.writes() ? Effect.RESHAPES : Effect.READS_ALL;
        String method = call.site().member.name();
        if (method.equals("size") || method.equals("isEmpty")) return Effect.READS_SHAPE;
        return switch (call.target()) {
            case List<?> _ ->
                switch (method) {
                    case "get" -> Effect.READS_ENTRY;
                    case "set" -> Effect.WRITES_ENTRY;
                    default -> otherwise;
                };
            case Map<?, ?> map ->
                switch (method) {
                    case "containsKey", "keySet" -> Effect.READS_SHAPE;
                    case "get", "getOrDefault" -> Effect.READS_ENTRY;
                    case "putIfAbsent", "computeIfAbsent" ->
                        map.containsKey(call.key()) ? Effect.READS_ENTRY : otherwise;
                    case "put", "merge", "compute" -> map.containsKey(call.key()) ? Effect.WRITES_ENTRY : otherwise;
                    case "replace", "computeIfPresent" ->
                        map.containsKey(call.key()) ? Effect.WRITES_ENTRY : Effect.READS_SHAPE;
                    case "remove" -> map.containsKey(call.key()) ? otherwise : Effect.READS_SHAPE;
                    default -> otherwise;
                };
            case Set<?> set when method.equals("remove") && !set.contains(call.key()) -> Effect.READS_SHAPE;
            default -> otherwise;
        };
    }
}
