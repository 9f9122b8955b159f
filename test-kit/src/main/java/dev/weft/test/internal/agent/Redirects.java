package dev.weft.test.internal.agent;

import dev.weft.internal.sim.JdkHooks;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;

/** What the user's classes call in place of three native methods, which the {@link JdkPatch} cannot reach. */
public final class Redirects {
    private static final ClassDesc SELF = ClassDesc.of(Redirects.class.getName());

    private Redirects() {}

    /** Stands for {@link System#nanoTime}. */
    public static long nanoTime() {
        return JdkHooks.nanoTime();
    }

    /** Stands for {@link System#currentTimeMillis}. */
    public static long currentTimeMillis() {
        return JdkHooks.currentTimeMillis();
    }

    /** Stands for {@link Thread#currentThread}. */
    public static Thread currentThread() {
        return JdkHooks.currentThread();
    }

    /** Copies one element of a method, and redirects it if it is such a call. */
    static void copy(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeInstruction call && call.opcode() == Opcode.INVOKESTATIC && isRedirected(call)) {
            code.invokestatic(SELF, call.name().stringValue(), call.typeSymbol());
        } else {
            code.with(element);
        }
    }

    private static boolean isRedirected(InvokeInstruction call) {
        // Inside a subclass of Thread, an unqualified call names that subclass.
        if (call.name().equalsString("currentThread")) return call.type().equalsString("()Ljava/lang/Thread;");
        return call.owner().name().equalsString("java/lang/System")
                && (call.name().equalsString("nanoTime") || call.name().equalsString("currentTimeMillis"));
    }
}
