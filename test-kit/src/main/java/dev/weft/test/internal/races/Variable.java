package dev.weft.test.internal.races;

import dev.weft.spi.Operation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A field. Each has one of these, through whichever class an instruction names it. */
record Variable(@Nullable Field field, Use use, String label, Operation read, Operation write) {
    enum Use {
        /** It is final, or a compiler's own cache. */
        CONSTANT,
        PLAIN,
        VOLATILE
    }

    /** Stands for an interface's constant, and for a field whose instruction is about to fail. */
    static final Variable UNKNOWN = of(null, Use.CONSTANT, "a field");

    private static final ClassValue<Map<String, Variable>> DECLARED = new ClassValue<>() {
        @Override
        protected Map<String, Variable> computeValue(Class<?> type) {
            var variables = new HashMap<String, Variable>();
            for (Field field : type.getDeclaredFields()) {
                variables.put(field.getName(), of(field, useOf(field), Site.label(type) + "." + field.getName()));
            }
            return variables;
        }
    };

    private static Variable of(@Nullable Field field, Use use, String label) {
        return new Variable(
                field, use, label, Operation.immediate("read " + label), Operation.immediate("write " + label));
    }

    private static Use useOf(Field field) {
        if (Modifier.isFinal(field.getModifiers()) || field.isSynthetic()) return Use.CONSTANT;
        return Modifier.isVolatile(field.getModifiers()) ? Use.VOLATILE : Use.PLAIN;
    }

    /** Returns the field that a class declares or inherits. */
    static Variable in(Class<?> owner, String name) {
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            if (DECLARED.get(type).get(name) instanceof Variable variable) return variable;
        }
        return UNKNOWN;
    }
}
