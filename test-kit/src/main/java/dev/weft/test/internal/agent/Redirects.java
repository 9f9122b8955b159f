package dev.weft.test.internal.agent;

import dev.weft.internal.sim.JdkHooks;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.MethodHandleEntry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.invoke.MethodHandleInfo;

/** What the program's classes and its libraries call in place of three native methods, which the {@link JdkPatch} cannot reach. */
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

    /** Copies one element of a method, and redirects it if it is such a call or a reference to such a method. */
    static void copy(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeInstruction call
                && call.opcode() == Opcode.INVOKESTATIC
                && covers(call.method())) {
            code.invokestatic(SELF, call.name().stringValue(), call.typeSymbol());
        } else if (element instanceof InvokeDynamicInstruction dynamic
                && Rewriter.targetOf(dynamic) instanceof MethodHandleEntry target
                && target.kind() == MethodHandleInfo.REF_invokeStatic
                && covers(target.reference())) {
            ConstantDesc[] arguments = dynamic.bootstrapArgs().toArray(ConstantDesc[]::new);
            DirectMethodHandleDesc real = target.asSymbol();
            arguments[1] = MethodHandleDesc.of(real.kind(), SELF, real.methodName(), real.lookupDescriptor());
            code.invokedynamic(dynamic.invokedynamic().asSymbol().withArgs(arguments));
        } else {
            code.with(element);
        }
    }

    static boolean covers(MemberRefEntry method) {
        // Inside a subclass of Thread, an unqualified call names that subclass.
        if (method.name().equalsString("currentThread")) return method.type().equalsString("()Ljava/lang/Thread;");
        return method.owner().name().equalsString("java/lang/System")
                && (method.name().equalsString("nanoTime") || method.name().equalsString("currentTimeMillis"));
    }
}
