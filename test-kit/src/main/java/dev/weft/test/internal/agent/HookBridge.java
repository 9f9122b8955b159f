package dev.weft.test.internal.agent;

import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.weft.internal.sim.JdkHooks;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Lets the JDK's classes call {@link JdkHooks}, which their class loader cannot see. */
final class HookBridge {
    // The bridge is an abstract class in java.lang. For each hook it has a static method, which calls an abstract one
    // of the only instance, whose class lives here. Method handles would link themselves at their first call, and that
    // may come from inside the very JDK code that linking uses.

    private static final ClassDesc BRIDGE = ClassDesc.of("java.lang.WeftBridge");
    private static final ClassDesc FAR_END = ClassDesc.of(HookBridge.class.getName() + "$FarEnd");
    private static final ClassDesc HOOKS = ClassDesc.of(JdkHooks.class.getName());
    private static final String INSTANCE = "instance";
    private static final String ACROSS = "Across";

    private final Map<String, MethodTypeDesc> shapes = new HashMap<>();

    HookBridge() {
        for (Method hook : JdkHooks.class.getDeclaredMethods()) {
            if (!Modifier.isPublic(hook.getModifiers())) continue;
            MethodType shape = MethodType.methodType(hook.getReturnType(), hook.getParameterTypes());
            shapes.put(hook.getName(), shape.describeConstable().orElseThrow());
        }
    }

    /** Writes a call of a hook, whose arguments are on the stack, into a class of the JDK. */
    CodeBuilder call(CodeBuilder code, String hook) {
        return code.invokestatic(BRIDGE, hook, Objects.requireNonNull(shapes.get(hook), hook));
    }

    /** Defines both classes, which must happen before any such call runs. */
    void install() throws ReflectiveOperationException {
        MethodHandles.Lookup here = MethodHandles.lookup();
        here.ensureInitialized(JdkHooks.class);
        Class<?> bridge = MethodHandles.privateLookupIn(Thread.class, here)
                .defineClass(ClassFile.of().build(BRIDGE, this::writeBridge));
        Class<?> farEnd = here.defineClass(ClassFile.of().build(FAR_END, this::writeFarEnd));
        bridge.getField(INSTANCE).set(null, farEnd.getConstructor().newInstance());
        // The first call from the far end asks its class loader for the hooks, which must not happen inside a hook.
        var _ = bridge.getMethod("nanoTime").invoke(null);
    }

    private void writeBridge(ClassBuilder type) {
        type.withFlags(ACC_PUBLIC | ACC_ABSTRACT).withField(INSTANCE, BRIDGE, ACC_PUBLIC | ACC_STATIC);
        writeConstructor(type, CD_Object);
        shapes.forEach((name, shape) -> {
            type.withMethod(name + ACROSS, shape, ACC_PUBLIC | ACC_ABSTRACT, _ -> {});
            type.withMethodBody(name, shape, ACC_PUBLIC | ACC_STATIC, code -> {
                loadArguments(code.getstatic(BRIDGE, INSTANCE, BRIDGE), shape)
                        .invokevirtual(BRIDGE, name + ACROSS, shape)
                        .return_(TypeKind.from(shape.returnType()));
            });
        });
    }

    private void writeFarEnd(ClassBuilder type) {
        writeConstructor(type.withFlags(ACC_PUBLIC).withSuperclass(BRIDGE), BRIDGE);
        shapes.forEach((name, shape) -> type.withMethodBody(name + ACROSS, shape, ACC_PUBLIC, code -> {
            loadArguments(code, shape).invokestatic(HOOKS, name, shape).return_(TypeKind.from(shape.returnType()));
        }));
    }

    private static void writeConstructor(ClassBuilder type, ClassDesc parent) {
        type.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> {
            code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_();
        });
    }

    private static CodeBuilder loadArguments(CodeBuilder code, MethodTypeDesc shape) {
        for (int i = 0; i < shape.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(shape.parameterType(i)), code.parameterSlot(i));
        }
        return code;
    }
}
